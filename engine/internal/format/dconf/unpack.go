package dconf

// littleEndian reads an unsigned number of up to eight bytes.
func littleEndian(data []byte) (n uint64) {
	for i, b := range data {
		n |= uint64(b) << (8 * i)
	}
	return n
}

// offsetWidth is the size of each end offset in a container of this size.
func offsetWidth(size int) int {
	switch {
	case size <= 0xff:
		return 1
	case size <= 0xffff:
		return 2
	}
	return 4
}

// eachElement visits the serialised elements of an array.
func eachElement(element *gtype, data []byte, visit func([]byte) error) error {
	if element.size > 0 {
		for ; len(data) >= element.size; data = data[element.size:] {
			if err := visit(data[:element.size]); err != nil {
				return err
			}
		}
		if len(data) > 0 {
			return errDamaged
		}
	}
	if len(data) == 0 {
		return nil
	}
	width := offsetWidth(len(data))
	bodySize := littleEndian(data[len(data)-width:])
	offsets, ok := between(data, bodySize, uint64(len(data)))
	if !ok || len(offsets) == 0 || len(offsets)%width != 0 {
		return errDamaged
	}
	for start := 0; len(offsets) > 0; offsets = offsets[width:] {
		end := littleEndian(offsets[:width])
		item, ok := between(data[:bodySize], uint64(aligned(start, element.align)), end)
		if !ok {
			return errDamaged
		}
		if err := visit(item); err != nil {
			return err
		}
		start = int(end)
	}
	return nil
}

// fields cuts a tuple or dictionary entry into its serialised members. Their
// end offsets run backwards from the end, and the last member needs none.
func fields(t *gtype, data []byte) ([][]byte, error) {
	members := make([][]byte, len(t.items))
	width, start := offsetWidth(len(data)), 0
	for i, item := range t.items {
		start = aligned(start, item.align)
		end := uint64(len(data))
		if item.size > 0 {
			end = uint64(start + item.size)
		} else if i < len(t.items)-1 {
			if len(data) < width {
				return nil, errDamaged
			}
			data, end = data[:len(data)-width], littleEndian(data[len(data)-width:])
		}
		var ok bool
		if members[i], ok = between(data, uint64(start), end); !ok {
			return nil, errDamaged
		}
		start = int(end)
	}
	return members, nil
}

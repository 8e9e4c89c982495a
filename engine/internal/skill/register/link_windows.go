package register

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"time"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

const engineName = "agentpack.exe"

// createLink makes a junction, which unlike a symbolic link needs no privilege. It fails with
// fs.ErrExist rather than replace anything. staged is a free name beside link.
func createLink(target, link, staged string) error {
	// A process that was killed may have left the empty folder.
	_ = os.Remove(staged)
	if err := os.Mkdir(staged, 0o777); err != nil {
		return err
	}
	defer os.Remove(staged)
	if err := setJunction(staged, target); err != nil {
		return fmt.Errorf("cannot make %s a junction: %w; it must be on a local NTFS drive, or else copy the skill's folder there", link, err)
	}
	return windows.MoveFile(windows.StringToUTF16Ptr(staged), windows.StringToUTF16Ptr(link))
}

// moveLink gives a junction another target in one step, in place.
func moveLink(target, link, _ string) error { return setJunction(link, target) }

func setJunction(folder, target string) error {
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(folder), windows.GENERIC_WRITE,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_OPEN_REPARSE_POINT|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	data, err := mountPoint(target)
	if err != nil {
		return err
	}
	if err := windows.DeviceIoControl(handle, windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, new(uint32), nil); err != nil {
		return err
	}
	// The MCP server follows the link that was set last.
	return windows.SetFileTime(handle, nil, nil, new(windows.NsecToFiletime(time.Now().UnixNano())))
}

// mountPoint is a REPARSE_DATA_BUFFER: the name that the system follows, and the one that it
// shows, each with a NUL that its length leaves out. Lengths and offsets are in bytes.
func mountPoint(target string) ([]byte, error) {
	followed, shown := utf16.Encode([]rune(`\??\`+target)), utf16.Encode([]rune(target))
	body := slices.Concat(
		[]uint16{0, uint16(2 * len(followed)), uint16(2*len(followed) + 2), uint16(2 * len(shown))},
		followed, []uint16{0}, shown, []uint16{0})
	head := binary.LittleEndian.AppendUint32(nil, windows.IO_REPARSE_TAG_MOUNT_POINT)
	return binary.Append(head, binary.LittleEndian, slices.Concat([]uint16{uint16(2 * len(body)), 0}, body))
}

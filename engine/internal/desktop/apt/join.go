package apt

import (
	"fmt"
	"slices"
)

// Join adds the packages and repositories of another application, which has no .deb file.
func (in *Install) Join(other Install) error {
	if err := in.Add("its packages", append([]string{other.Request()}, other.Extra...)...); err != nil {
		return err
	}
	if at := slices.Index(in.Extra, other.Package); at >= 0 {
		in.Extra[at] = other.fromRepository()
	}
	if len(in.Sources) == 0 {
		in.onlyOthersHaveSources = true
	}
	for _, source := range other.Sources {
		if err := in.addSource(source); err != nil {
			return fmt.Errorf("%w; use one key for both", err)
		}
	}
	shared := slices.DeleteFunc(slices.Clone(in.Architectures), func(name string) bool { return !slices.Contains(other.Architectures, name) })
	if len(shared) == 0 {
		return fmt.Errorf("it runs only on %q, and the rest only on %q; change `architectures`", other.Architectures, in.Architectures)
	}
	in.Architectures = shared
	return nil
}

// IsFromVendor reports whether Package is taken from the first of Sources.
func (in *Install) IsFromVendor() bool { return len(in.Sources) > 0 && !in.onlyOthersHaveSources }

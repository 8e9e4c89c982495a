package dpkg

import (
	"fmt"
	"path/filepath"

	"github.com/agentpack/rules_agentpack/engine/internal/desktop/apt/deb"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// PackageFile describes a .deb file, which must hold the installed package.
func PackageFile(path string, facts capture.Package) (*capture.PackageFile, error) {
	source := tree.File(path)
	file, err := deb.Read(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if facts.Kind != "deb" {
		return nil, fmt.Errorf("no installed package owns the application; install %s first (apt install), and record what it brings", path)
	}
	holds := fmt.Sprintf("%s %s (%s)", file.Name, file.Version, file.Architecture)
	if has := fmt.Sprintf("%s %s (%s)", *facts.Name, *facts.Version, *facts.Architecture); holds != has {
		return nil, fmt.Errorf("%s holds %s, but the application is from %s; name the file that it was installed from", path, holds, has)
	}
	size, _ := source.KnownSize()
	return &capture.PackageFile{
		Name: filepath.Base(path), SHA256: file.Sum.Hex(), Size: size,
		Package: file.Name, Version: file.Version, Architecture: file.Architecture, Depends: file.Depends, PreDepends: file.PreDepends,
	}, nil
}

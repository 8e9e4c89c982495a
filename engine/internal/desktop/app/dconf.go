package app

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/action/finding"
	"github.com/agentpack/rules_agentpack/engine/internal/desktop/capture"
	"github.com/agentpack/rules_agentpack/engine/internal/format/dconf"
	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/grader/snapshot"
)

const (
	dconfFolder   = ".config/dconf"
	dconfDatabase = snapshot.DconfDatabase
	// dconfPrefix makes a key a path that exclude and allow_secrets can name.
	dconfPrefix = "dconf"
)

func checkDconf(key, value string) error {
	if err := dconf.CheckKey(key); err != nil {
		return err
	}
	if err := dconf.CheckValue(value); err != nil {
		return fmt.Errorf("the value of %q: %w", key, err)
	}
	return nil
}

func (a *App) declareDconf(keys map[string]string) error {
	a.Dconf = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		a.Dconf[key] = a.Identity.Text(keys[key])
		if err := checkDconf(key, a.Dconf[key]); err != nil {
			return fmt.Errorf("`dconf`: %w", err)
		}
	}
	return nil
}

// readDconf takes the application's keys from the first database that has some at the seed.
func (r *recordedState) readDconf() error {
	for _, file := range r.files {
		version := r.capture.At(file.Path, r.seed)
		if !file.IsDconf && file.path != dconfDatabase || file.Has(capture.DesktopTrash) || version.Presence != capture.Present {
			continue
		}
		if version.SHA256 == "" {
			if file.Has(capture.DconfApplicationKeys) {
				r.warn(finding.DconfNotSeeded, "The application keeps settings in dconf, and the recording does not have those that it started with. It starts with its defaults.")
			}
			continue
		}
		keys, err := r.capture.ApplicationKeys(version.SHA256)
		if errors.Is(err, capture.ErrDamaged) {
			return fmt.Errorf("%s: %w", file.path, err)
		} else if err != nil {
			r.warn(finding.DconfNotSeeded, "No settings are taken from %q: %v.", file.path, err)
		} else if len(keys) > 0 {
			var unwritable []string
			if r.Dconf, unwritable = r.writableKeys(keys); len(unwritable) > 0 {
				r.warn(finding.DconfNotSeeded, "These dconf keys cannot be written to a key file, and are left out: %s.", text.List(unwritable))
			}
			break
		}
	}
	return nil
}

func (r *recordedState) writableKeys(keys map[string]string) (kept map[string]string, unwritable []string) {
	kept = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		switch value := r.Identity.Text(keys[key]); {
		case r.isExcluded(dconfPrefix + key):
		case checkDconf(key, value) != nil:
			// One such key would make `dconf compile` refuse them all.
			unwritable = append(unwritable, key)
		default:
			kept[key] = value
		}
	}
	return kept, unwritable
}

// dconfAt gives the application's keys at a checkpoint, as readDconf would take them for the seed.
func (r *recordedState) dconfAt(checkpoint int) map[string]string {
	for _, file := range r.files {
		version := r.capture.At(file.Path, checkpoint)
		if !file.IsDconf || file.Has(capture.DesktopTrash) || version.SHA256 == "" {
			continue
		}
		if keys, err := r.capture.ApplicationKeys(version.SHA256); err == nil && len(keys) > 0 {
			kept, _ := r.writableKeys(keys)
			return kept
		}
	}
	return nil
}

package cli

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/format/text"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/cache"
)

func cacheCommand(term *terminal, use, short string, run func(context.Context, *cache.Store) error) *cobra.Command {
	return &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := cache.Locate(term.cacheDir)
			if err != nil {
				return err
			}
			return run(cmd.Context(), store)
		},
	}
}

func cacheInfoCommand(term *terminal) *cobra.Command {
	return cacheCommand(term, "info", "Show where the cache is and how much it holds", func(ctx context.Context, store *cache.Store) error {
		usage, err := store.Usage(ctx)
		if err != nil {
			return err
		}
		downloads, err := downloadsBeside(store).Usage()
		if err != nil {
			return err
		}
		usage.Bytes += downloads.Bytes
		return term.result(struct {
			cache.Usage
			Downloads     int   `json:"downloads"`
			DownloadBytes int64 `json:"download_bytes"`
		}{usage, downloads.Files, downloads.Bytes}, func() {
			term.linef("path       %s\nformat     %d\nactions    %d\nblobs      %d\ndownloads  %d (%s)\nsize       %s",
				usage.Path, usage.Version, usage.Actions, usage.Blobs, downloads.Files, sizeText(downloads.Bytes), sizeText(usage.Bytes))
		})
	})
}

func cacheVerifyCommand(term *terminal) *cobra.Command {
	return cacheCommand(term, "verify", "Read the whole cache and remove what is damaged; exits 1 if anything was", func(ctx context.Context, store *cache.Store) error {
		found, err := store.Verify(ctx)
		if err != nil {
			return err
		}
		checked, damaged, err := downloadsBeside(store).Verify()
		if err != nil {
			return err
		}
		found.Checked += checked
		for _, name := range damaged {
			found.Damaged = append(found.Damaged, "../downloads/"+name)
		}
		return term.verdict(len(found.Damaged) == 0, found, func() {
			for _, path := range found.Damaged {
				term.linef("removed %s", path)
			}
			term.linef("%d file%s checked, %d damaged", found.Checked, text.Plural(found.Checked), len(found.Damaged))
		})
	})
}

func cacheCollectCommand(term *terminal) *cobra.Command {
	var maxSize, maxAge string
	cmd := cacheCommand(term, "gc", "Remove the least recently used results and downloads; safe during builds", func(ctx context.Context, store *cache.Store) error {
		size, err := humanize.ParseBytes(maxSize)
		if err != nil || size > math.MaxInt64 {
			return usagef("--max-size %q is not a size; write it like 500MB or 2GiB", maxSize)
		}
		age, err := parseAge(maxAge)
		if err != nil || age < 0 {
			return usagef("--max-age %q is not an age; write it like 30d or 12h", maxAge)
		}
		done, err := collect(ctx, store, cache.Limits{MaxBytes: int64(size), MaxAge: age})
		if err != nil {
			return err
		}
		return term.result(done, func() {
			term.linef("removed %d file%s (%s), kept %s",
				done.RemovedFiles, text.Plural(done.RemovedFiles), sizeText(done.RemovedBytes), sizeText(done.KeptBytes))
		})
	})
	cmd.Flags().StringVar(&maxSize, "max-size", "10GiB", "keep at most `SIZE`")
	cmd.Flags().StringVar(&maxAge, "max-age", "30d", "remove what was last used more than `AGE` ago")
	return cmd
}

// collect shares the size between results and downloads. Each may have half, and what the other leaves.
func collect(ctx context.Context, store *cache.Store, limits cache.Limits) (cache.Collection, error) {
	results, err := store.Usage(ctx)
	if err != nil {
		return cache.Collection{}, err
	}
	kept, removed, err := downloadsBeside(store).Collect(max(limits.MaxBytes/2, limits.MaxBytes-results.Bytes), limits.MaxAge)
	if err != nil {
		return cache.Collection{}, err
	}
	limits.MaxBytes = max(0, limits.MaxBytes-kept.Bytes)
	done, err := store.Collect(ctx, limits)
	done.RemovedFiles += removed.Files
	done.RemovedBytes += removed.Bytes
	done.KeptBytes += kept.Bytes
	return done, err
}

// parseAge is time.ParseDuration with whole days too.
func parseAge(age string) (time.Duration, error) {
	if digits, ok := strings.CutSuffix(age, "d"); ok {
		days, err := strconv.ParseUint(digits, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err
	}
	return time.ParseDuration(age)
}

func sizeText(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

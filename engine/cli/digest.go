package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
	"github.com/agentpack/rules_agentpack/engine/internal/runner/lockfile"
)

func digestCommand(term *terminal) *cobra.Command {
	var expect, check, label string
	cmd := &cobra.Command{
		Use:   "digest PATH",
		Short: "Print the digest of a folder or archive",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			digest, err := tree.DigestOf(args[0])
			if err != nil {
				return err
			}
			err = term.result(map[string]string{"path": args[0], "digest": digest.String()}, func() { term.linef("%s", digest) })
			if err != nil {
				return err
			}
			return action.Blame(label, compareDigest(digest, expect, check, label))
		},
	}
	cmd.Flags().StringVar(&expect, "expect", "", "fail unless the digest is `DIGEST`")
	cmd.Flags().StringVar(&check, "check", "", "fail unless the digest is the one that `LOCKFILE` pins for --label")
	cmd.Flags().StringVar(&label, "label", "", "the `TARGET` that PATH was built from")
	cmd.MarkFlagsMutuallyExclusive("expect", "check")
	return cmd
}

func compareDigest(digest tree.Sum, expect, check, label string) error {
	switch {
	case check != "" && label == "":
		return usagef("--check needs --label, to know which pin to compare with")
	case check != "":
		pins, err := lockfile.Read(check)
		if err != nil {
			return err
		}
		return pins.Check(label, digest)
	case expect == "":
		return nil
	}
	expected, err := tree.ParseSum(expect)
	if err == nil && expected != digest {
		err = fmt.Errorf("the digest is %s, not %s; if the change is meant, expect the new one", digest, expected)
	}
	return err
}

package cli

import (
	"context"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/author/record"
)

// addDesktopFlags declares what every command that runs an application takes.
func addDesktopFlags(cmd *cobra.Command, headless *bool, script *string, limit *time.Duration) {
	cmd.Flags().BoolVar(headless, "headless", false, "use a virtual display (Xvfb and openbox)")
	cmd.Flags().StringVar(script, "script", "", "let `FILE` drive the application, and end when it exits")
	cmd.Flags().DurationVar(limit, "max-duration", record.DefaultLimits.Duration, "end after this `TIME`, such as 90s or 2h")
}

// untilHangUp makes a closed terminal end the application and its display in order, as Ctrl-C does.
func untilHangUp(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

func noteHeadless(term *terminal, display, authority string) {
	if authority != "" {
		term.notef("To reach it: export DISPLAY=%s XAUTHORITY=%s", display, authority)
	}
}

package apps_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestASeedTakenWhileCalcIsOpenDoesNotBootOrRewindIntoRecovery(t *testing.T) {
	t.Parallel()
	needDesktop(t, "localc")
	const settings = ".config/libreoffice/4/user/registrymodifications.xcu"
	w := testkit.NewWorkspace(t, map[string]string{
		"seed.sh": "until grep -q RecoveryList ~/" + settings + "; do await-idle; done\ncheckpoint seed\n" +
			// Document Recovery would come in place of the workbook's window.
			"rewind\nawait-window '^orders.xlsx - LibreOffice Calc$'\n",
		"BUILD.bazel": `load("@rules_agentpack//rules:defs.bzl", "desktop_capture", "desktop_env", "desktop_test")
desktop_capture(name = "capture", srcs = glob(["recording/**"]), package = "libreoffice-calc")
desktop_env(name = "calc", env_name = "calc", capture = ":capture", settle_timeout = 1)
desktop_test(name = "calc_test", env = ":calc", fail_on_warning = True)
`,
	})
	testkit.Run(t, w.Agentpack("capture", "record", "--executable", "localc", "--argument", "~/Documents/orders.xlsx",
		"--home", testkit.Path("examples/apps/calc/home"), "--headless", "--script", "seed.sh", "--no-repeat", "--max-duration", "3m", "--output", "recording"))
	outcomes, result := runTests(t, w, "//:calc_test")
	require.Equal(t, "passed", outcomes["//:calc_test"].Status, result.Stderr)
	assert.Contains(t, testkit.ReadFile(t, w.Path("agentpack-bin/calc.report.json")), "Document Recovery")
	assert.Contains(t, testkit.ReadFile(t, w.Path("agentpack-bin/calc/envs/calc/seed", settings)), "ShowTipOfTheDay")
}

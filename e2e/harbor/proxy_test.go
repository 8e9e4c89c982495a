package harbor_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentpack/rules_agentpack/internal/testkit"
)

func TestTheGraderCompilesFromAProxyAlone(t *testing.T) {
	if !testkit.IsLongRun() {
		t.Skip("it unpacks the grader's libraries; run: AGENTPACK_LONG_TESTS=1 tools/test ./e2e/harbor")
	}
	t.Parallel()
	needBase(t)
	proxy := httptest.NewServer(http.FileServer(http.Dir(goFolders()["GOMODCACHE"] + "/cache/download")))
	defer proxy.Close()
	empty := t.TempDir()
	testkit.WriteFiles(t, empty, map[string]string{"Dockerfile": "FROM " + goImage + "\nENV GOMODCACHE=/modules\n"})
	buildImage(t, empty, "--tag", "localhost/go-without-modules")

	attributes := fmt.Sprintf(`go_image = "localhost/go-without-modules", go_proxy = %q`, proxy.URL+",off")
	dataset := buildDataset(t, testkit.NewWorkspace(t, sketchFiles(`package = "sketch"`, "", attributes)))
	image := buildImage(t, dataset+"/sketch--draw/environment", "--target=grader")
	assert.Equal(t, testkit.Run(t, testkit.Agentpack(t, "grader", "id")).Stdout, inImage(t, image, "/agentpack-grader id"))
}

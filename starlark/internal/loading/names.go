package loading

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/agentpack/rules_agentpack/starlark/internal/dialect"
	"github.com/agentpack/rules_agentpack/starlark/internal/label"
	"github.com/agentpack/rules_agentpack/starlark/internal/value"
)

// What Bazel 7, 8 or 9 predeclares and we do not offer.
const (
	foreignNativeRules = `aar_import action_listener android_binary android_library android_local_test android_sdk
		cc_binary cc_import cc_library cc_proto_library cc_shared_library cc_static_library cc_test cc_toolchain
		cc_toolchain_alias cc_toolchain_suite config_feature_flag config_setting constraint_setting constraint_value
		environment extra_action fdo_prefetch_hints fdo_profile genquery genrule java_binary java_import java_library
		java_lite_proto_library java_package_configuration java_plugin java_proto_library java_runtime java_test
		java_toolchain label_flag label_setting objc_import objc_library platform proto_lang_toolchain proto_library
		py_binary py_library py_runtime py_test sh_binary sh_library sh_test starlark_doc_extract test_suite toolchain
		toolchain_type xcode_config xcode_version environment_group`
	foreignNativeFunctions = `existing_rule existing_rules module_name module_version package_default_visibility subpackages`
	foreignBzlNames        = `AnalysisFailureInfo AnalysisTestResultInfo CcInfo CcSharedLibraryInfo CcToolchainConfigInfo
		DebugPackageInfo InstrumentedFilesInfo JavaInfo JavaPluginInfo PackageSpecificationInfo ProtoInfo PyInfo
		PyRuntimeInfo analysis_test_transition android_common apple_common aspect cc_common config config_common
		configuration_field coverage_common exec_group exec_transition java_common macro materializer_rule
		module_extension platform_common proto_common_do_not_use repository_rule subrule tag_class testing transition`
)

func addForeign(names starlark.StringDict, list string, areRules bool) {
	for name := range strings.FieldsSeq(list) {
		names[name] = (&dialect.Unknown{Name: name, Reason: name + " needs Bazel", IsRule: areRules}).Value()
	}
}

// defineNames sets what each kind of file can use without loading it.
func (l *Loader) defineNames() {
	shared := dialect.Universe()
	shared["depset"] = dialect.Pure("depset", value.MakeDepset)
	shared["select"] = dialect.Pure("select", value.MakeSelect)
	addForeign(shared, "proto", false)

	native := nativeFunctions()
	addForeign(native, foreignNativeRules, true)
	addForeign(native, foreignNativeFunctions, false)

	l.buildNames = maps.Clone(shared)
	maps.Copy(l.buildNames, native)

	shared["native"] = nativeModule{&starlarkstruct.Module{Name: "native", Members: native}}
	shared["struct"] = starlark.NewBuiltin("struct", value.Struct)
	shared["provider"] = starlark.NewBuiltin("provider", value.MakeProvider)
	shared["Label"] = dialect.Pure("Label", l.makeLabel)
	shared["visibility"] = starlark.NewBuiltin("visibility", setLoadVisibility)
	shared["attr"] = value.AttrModule(l.callerScope)
	shared["rule"] = starlark.NewBuiltin("rule", defineRule)
	for _, provider := range []*value.Provider{value.DefaultInfo, value.OutputGroupInfo, value.RunEnvironmentInfo} {
		shared[provider.Exported] = provider
	}
	addForeign(shared, foreignBzlNames, false)
	l.embeddedNames = maps.Clone(shared)
	l.embeddedNames["dir"] = starlark.Universe["dir"]
	l.embeddedNames["testing"] = &starlarkstruct.Module{Name: "testing", Members: starlark.StringDict{"ExecutionInfo": value.ExecutionInfo}}

	l.bzlNames = sync.OnceValue(func() starlark.StringDict {
		names := maps.Clone(shared)
		names["attr"] = foreignAttrModule()
		names["rule"] = starlark.NewBuiltin("rule", defineForeignRule)
		return names
	})
}

// nativeModule is native, of which hasattr cannot tell.
type nativeModule struct{ *starlarkstruct.Module }

func (nativeModule) VariesWithBazel() {}

// Freeze does nothing, as the members are shared by all threads, and cannot change.
func (nativeModule) Freeze() {}

func (m nativeModule) Attr(name string) (starlark.Value, error) {
	if member, ok := m.Members[name]; ok {
		return member, nil
	}
	if name == "bazel_version" || name == "register_toolchains" || name == "register_execution_platforms" {
		return (&dialect.Unknown{Name: name, Reason: "native." + name + " needs Bazel"}).Value(), nil
	}
	return nil, nil
}

// callerScope is the scope of the .bzl file whose code calls the running built-in.
func (l *Loader) callerScope(thread *starlark.Thread) label.Scope {
	file := ""
	for depth := 1; depth < thread.CallStackDepth() && (file == "" || file == "<builtin>"); depth++ {
		file = thread.CallFrame(depth).Pos.Filename()
	}
	if rest, embedded := strings.CutPrefix(file, "@"+rulesModule+"//"); embedded {
		pkg, _, _ := strings.Cut(rest, ":")
		return label.Scope{Repo: label.RulesRepo, Package: pkg}
	}
	if found := l.Top.Find(file); found.Subpackage != nil {
		return l.Scope(found.Subpackage.Path)
	}
	return l.Scope("")
}

func (l *Loader) makeLabel(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var text starlark.Value
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "input", &text); err != nil {
		return nil, err
	}
	parsed, err := value.ToLabel(text, l.callerScope(thread))
	return value.Label{Label: parsed}, err
}

func setLoadVisibility(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var list starlark.Value
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &list); err != nil {
		return nil, err
	}
	e, _ := dialect.ClientOf(thread).(*evaluation)
	if e == nil || e.module == nil || e.module.visibility != nil || thread.CallStackDepth() != 2 {
		return nil, errors.New("call visibility once, at the top level of a .bzl file")
	}
	if _, single := list.(starlark.String); single {
		list = starlark.Tuple{list}
	}
	var err error
	if e.module.visibility, err = packageSpecs(list, e.loader.scopeOf(e.module.Label)); err != nil {
		return nil, fmt.Errorf("visibility: %w", err)
	}
	return starlark.None, nil
}

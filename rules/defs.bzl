"""The public rules of rules_agentpack."""

load("//rules/private:agent_marketplace.bzl", _agent_marketplace = "agent_marketplace")
load("//rules/private:agent_plugin.bzl", _agent_plugin = "agent_plugin")
load("//rules/private:agentpack_info.bzl", _AgentpackInfo = "AgentpackInfo")
load("//rules/private:apt_source.bzl", _apt_source = "apt_source")
load("//rules/private:check.bzl", _check = "check")
load("//rules/private:desktop_app.bzl", _desktop_app = "desktop_app")
load("//rules/private:desktop_capture.bzl", _desktop_capture = "desktop_capture")
load("//rules/private:desktop_env.bzl", _desktop_env = "desktop_env")
load("//rules/private:desktop_task_macro.bzl", _desktop_task = "desktop_task")
load("//rules/private:desktop_test.bzl", _desktop_test = "desktop_test")
load("//rules/private:digest_test.bzl", _digest_test = "digest_test")
load("//rules/private:free.bzl", _free = "free")
load("//rules/private:harbor_dataset.bzl", _harbor_dataset = "harbor_dataset")
load("//rules/private:instructions.bzl", _instructions = "instructions")
load("//rules/private:instructions_mcpb.bzl", _instructions_mcpb = "instructions_mcpb")
load("//rules/private:instructions_skill.bzl", _instructions_skill = "instructions_skill")
load("//rules/private:locked_packages.bzl", _npm_packages = "npm_packages", _python_packages = "python_packages")
load("//rules/private:mcpb_bundle.bzl", _mcpb_bundle = "mcpb_bundle")
load("//rules/private:mcpb_test.bzl", _mcpb_test = "mcpb_test")
load("//rules/private:package_url.bzl", _package_url = "package_url")
load("//rules/private:skill_bundle.bzl", _skill_bundle = "skill_bundle")
load("//rules/private:skill_set.bzl", _skill_set = "skill_set")

AgentpackInfo = _AgentpackInfo
agent_marketplace = _agent_marketplace
agent_plugin = _agent_plugin
apt_source = _apt_source
check = _check
desktop_app = _desktop_app
desktop_capture = _desktop_capture
desktop_env = _desktop_env
desktop_task = _desktop_task
desktop_test = _desktop_test
digest_test = _digest_test
free = _free
harbor_dataset = _harbor_dataset
instructions = _instructions
instructions_mcpb = _instructions_mcpb
instructions_skill = _instructions_skill
mcpb_bundle = _mcpb_bundle
mcpb_test = _mcpb_test
npm_packages = _npm_packages
package_url = _package_url
python_packages = _python_packages
skill_bundle = _skill_bundle
skill_set = _skill_set

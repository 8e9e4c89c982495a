# Runs `agentpack session` on this skill's library, as `session` does in a POSIX shell. A registered
# skill lies in STATE/generations/DIGEST/, and finds from there the engine that was copied for it.
$ErrorActionPreference = 'Stop'

function Exit-Refused([string] $Message) {
    [Console]::Error.WriteLine("agentpack: $Message")
    exit 2
}

# The host's folder for the skill is a junction, which only the item itself sees through.
$skill = Get-Item -Force -LiteralPath (Split-Path -Parent $PSScriptRoot)
$folder = if ($skill.LinkType) { @($skill.Target)[0] } else { $skill.FullName }
$generation = Split-Path -Parent $folder
$pointer = Join-Path $generation 'engine.sha256'
$words = @(if ($args.Count) { $args | ForEach-Object { $_ -join ',' } } else { 'status' })

# A host that `bazel run` started passes these on, and the engine would act on them.
Remove-Item -ErrorAction SilentlyContinue Env:AGENTPACK_LAUNCH, Env:BUILD_WORKING_DIRECTORY

if ((Test-Path -LiteralPath (Join-Path $generation 'registration.json')) -and (Test-Path -LiteralPath $pointer)) {
    $name = if ($env:OS -eq 'Windows_NT') { 'agentpack.exe' } else { 'agentpack' }
    $state = Split-Path -Parent (Split-Path -Parent $generation)
    $engine = Join-Path $state "engines/$(Get-Content -LiteralPath $pointer)/$name"
    if (-not (Test-Path -LiteralPath $engine)) { Exit-Refused "cannot run $engine; register this skill again" }
    $words += '--generation', $generation
} else {
    $engine = Get-Command agentpack -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1
    if (-not $engine) { Exit-Refused 'this copy of the skill is not registered, and there is no agentpack on PATH; install agentpack' }
    $words += '--library', $folder
}

# Windows PowerShell would otherwise take the engine's standard error for a failure, and its
# UTF-8 for the console's code page. A restricted session may not set the encoding.
$ErrorActionPreference = 'Continue'
try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch { Write-Verbose $_ }
& $engine session @words
exit $LASTEXITCODE

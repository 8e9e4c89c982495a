package finding

// The findings about families, task sets and a task's own start.
var (
	ParameterNotFound = refusal("parameter-not-found",
		"The value of a parameter is in none of the task's files and checks, so every variant would ask for the same result. Allow it for a parameter that only rewords the prompt.")
	StaleResult = refusal("stale-result",
		"A parameter changes what a formula of the seed reads or gives, so each variant would start with a stored result that is wrong.")
	ColumnUnused    = warning("column-unused", "The table of a family has a column that is neither `name` nor a parameter.")
	VariantsOverlap = refusal("variants-overlap", "The solution of one variant scores 1 for a variant with another answer.")
	StrayInTaskSet  = refusal("stray-in-task-set", "A task set has a file that belongs to no task, or that has no meaning in a task's folder.")
	NotForAgentenv  = warning("not-for-agentenv",
		"A task has a start of its own or a service, which agentenv cannot give it. The bundle holds it for `task grade`, `task try` and `desktop_test`, and a `harbor_dataset` runs it.")
)

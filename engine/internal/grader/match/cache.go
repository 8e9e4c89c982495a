package match

// Source is the digest of the grader's source. A program sets it at its start.
var Source string

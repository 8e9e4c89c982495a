package dialect

import (
	"bytes"
	"fmt"
	"strings"

	"go.starlark.net/syntax"
)

// adapter refuses the syntax that Bazel refuses, and turns the operations on
// which the interpreters differ into calls of the functions in operators.go.
type adapter struct {
	kind   Kind
	source []byte
	lines  [][]byte // of source, split on demand
	err    error
}

func adapt(file *syntax.File, source []byte, kind Kind) error {
	a := adapter{kind: kind, source: source}
	pastLoads := false
	for _, statement := range file.Stmts {
		load, isLoad := statement.(*syntax.LoadStmt)
		if isLoad && pastLoads && kind == Bzl {
			a.refuse(load.Load, "load statements come first in a .bzl file; move this one up")
		}
		pastLoads = pastLoads || !isLoad && !isLiteral(statement)
	}
	a.statements(file.Stmts)
	return a.err
}

func isLiteral(statement syntax.Stmt) bool {
	expression, ok := statement.(*syntax.ExprStmt)
	if ok {
		_, ok = expression.X.(*syntax.Literal)
	}
	return ok
}

func (a *adapter) fail(pos syntax.Position, err error) {
	if a.err == nil {
		a.err = fmt.Errorf("%s: %w", line(pos), err)
	}
}

func (a *adapter) refuse(pos syntax.Position, format string, args ...any) {
	a.fail(pos, fmt.Errorf(format, args...))
}

func (a *adapter) line(number int32) []byte {
	if a.lines == nil {
		a.lines = bytes.Split(a.source, []byte("\n"))
	}
	return a.lines[number-1]
}

func (a *adapter) statements(statements []syntax.Stmt) {
	for _, statement := range statements {
		if start := syntax.Start(statement); start.Col > 1 {
			text := a.line(start.Line)
			if indent := len(text) - len(bytes.TrimLeft(text, " \t")); bytes.Contains(text[:indent], []byte("\t")) {
				a.refuse(start, "Bazel does not allow tabs for indentation; use spaces")
			}
		}
		a.statement(statement)
	}
}

func (a *adapter) statement(statement syntax.Stmt) {
	switch s := statement.(type) {
	case *syntax.ExprStmt:
		a.rewrite(&s.X)
	case *syntax.AssignStmt:
		a.assignment(s)
	case *syntax.ReturnStmt:
		a.rewrite(&s.Result)
	case *syntax.DefStmt:
		a.onlyInBzl(s.Def, "a function")
		a.identifier(s.Name)
		a.arguments(s.Params)
		a.statements(s.Body)
	case *syntax.IfStmt:
		a.onlyInBzl(s.If, "an if statement")
		a.test(&s.Cond)
		a.statements(s.True)
		a.statements(s.False)
	case *syntax.ForStmt:
		a.onlyInBzl(s.For, "a for statement")
		a.destination(s.Vars)
		a.test(&s.X)
		a.statements(s.Body)
	}
}

func (a *adapter) onlyInBzl(pos syntax.Position, what string) {
	if a.kind == Build {
		a.refuse(pos, "a BUILD file cannot hold %s; move it into a macro in a .bzl file", what)
	}
}

func (a *adapter) assignment(s *syntax.AssignStmt) {
	a.destination(s.LHS)
	a.rewrite(&s.RHS)
	if s.Op == syntax.EQ {
		return
	}
	// A variable can be read twice. Anything else may have effects.
	variable, isVariable := s.LHS.(*syntax.Ident)
	current := &syntax.Ident{NamePos: s.OpPos, Name: "None"}
	if isVariable {
		current.Name = variable.Name
	}
	switch {
	case s.Op == syntax.PLUS_EQ || s.Op == syntax.PIPE_EQ:
		s.RHS = call(operandName, s.OpPos, current, s.RHS)
	case s.Op == syntax.PERCENT_EQ && isVariable:
		s.Op, s.RHS = syntax.EQ, call(operatorNames[syntax.PERCENT], s.OpPos, current, s.RHS)
	case s.Op == syntax.STAR_EQ && isVariable:
		s.Op, s.RHS = syntax.EQ, call(operatorNames[syntax.STAR], s.OpPos, current, s.RHS)
	case s.Op == syntax.PERCENT_EQ || s.Op == syntax.STAR_EQ:
		s.RHS = call(numberName, s.OpPos, s.RHS)
	}
}

// destination adapts the parts of what is assigned to.
func (a *adapter) destination(e syntax.Expr) {
	switch e := e.(type) {
	case *syntax.Ident:
		a.identifier(e)
	case *syntax.DotExpr:
		a.rewrite(&e.X)
	default:
		a.rewrite(&e)
	}
}

func (a *adapter) identifier(id *syntax.Ident) {
	if id.Name == "assert" {
		a.refuse(id.NamePos, "assert is a reserved word in Bazel; use fail, or another name")
	}
	if !isASCII(id.Name) {
		a.refuse(id.NamePos, "Bazel allows only ASCII letters in a name such as %s", id.Name)
	}
}

// arguments adapts arguments or parameters, in which "=" and "*" are no operators.
func (a *adapter) arguments(list []syntax.Expr) {
	for i, argument := range list {
		if named, ok := argument.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			a.destination(named.X)
			a.rewrite(&named.Y)
		} else {
			a.rewrite(&list[i])
		}
	}
}

// test adapts an expression whose length or truth steers the program.
func (a *adapter) test(slot *syntax.Expr) {
	pos := syntax.Start(*slot)
	a.rewrite(slot)
	*slot = call(knownName, pos, *slot)
}

func (a *adapter) rewriteAll(list []syntax.Expr) {
	for i := range list {
		a.rewrite(&list[i])
	}
}

func (a *adapter) rewrite(slot *syntax.Expr) {
	switch e := (*slot).(type) {
	case *syntax.Literal:
		a.literal(e)
	case *syntax.Ident:
		a.identifier(e)
	case *syntax.ListExpr:
		a.rewriteAll(e.List)
	case *syntax.TupleExpr:
		a.rewriteAll(e.List)
	case *syntax.DictExpr:
		a.rewriteAll(e.List)
	case *syntax.DictEntry:
		a.rewrite(&e.Key)
		a.rewrite(&e.Value)
	case *syntax.ParenExpr:
		a.rewrite(&e.X)
	case *syntax.CallExpr:
		a.rewrite(&e.Fn)
		a.arguments(e.Args)
		for _, argument := range e.Args {
			if spread, ok := argument.(*syntax.UnaryExpr); ok && (spread.Op == syntax.STAR || spread.Op == syntax.STARSTAR) {
				spread.X = call(spreadName, spread.OpPos, spread.X)
			}
		}
	case *syntax.DotExpr:
		a.rewrite(&e.X)
		if isMethodName(e.Name.Name) {
			name := &syntax.Literal{Token: syntax.STRING, TokenPos: e.NamePos, Value: e.Name.Name}
			*slot = call(attributeName, e.Dot, e.X, name)
		}
	case *syntax.IndexExpr:
		a.rewrite(&e.X)
		a.rewrite(&e.Y)
	case *syntax.SliceExpr:
		a.test(&e.X)
		a.rewrite(&e.Lo)
		a.rewrite(&e.Hi)
		a.rewrite(&e.Step)
	case *syntax.CondExpr:
		a.test(&e.Cond)
		a.rewrite(&e.True)
		a.rewrite(&e.False)
	case *syntax.LambdaExpr:
		a.onlyInBzl(e.Lambda, "a function")
		a.arguments(e.Params)
		a.rewrite(&e.Body)
	case *syntax.Comprehension:
		a.comprehension(e)
	case *syntax.UnaryExpr:
		if e.Op == syntax.STAR || e.Op == syntax.STARSTAR {
			a.onlyInBzl(e.OpPos, "an argument with "+e.Op.String())
		}
		if e.Op == syntax.NOT {
			a.test(&e.X)
		} else {
			a.rewrite(&e.X)
		}
	case *syntax.BinaryExpr:
		if e.Op == syntax.AND || e.Op == syntax.OR {
			a.test(&e.X)
		} else {
			a.rewrite(&e.X)
		}
		a.rewrite(&e.Y)
		if name, ok := operatorNames[e.Op]; ok {
			*slot = call(name, e.OpPos, e.X, e.Y)
		}
	}
}

func (a *adapter) comprehension(e *syntax.Comprehension) {
	a.rewrite(&e.Body)
	for _, clause := range e.Clauses {
		switch clause := clause.(type) {
		case *syntax.ForClause:
			a.destination(clause.Vars)
			a.test(&clause.X)
		case *syntax.IfClause:
			a.test(&clause.Cond)
		}
	}
}

func call(name string, pos syntax.Position, args ...syntax.Expr) syntax.Expr {
	return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: pos, Name: name}, Lparen: pos, Args: args, Rparen: pos}
}

func isASCII(s string) bool { return !strings.ContainsFunc(s, func(r rune) bool { return r > 0x7f }) }

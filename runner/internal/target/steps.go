package target

import (
	"context"
	"fmt"

	"github.com/assay/assay/cases"
)

// Steps is the table of all that one kind of target can do. A step that is not in it is refused.
type Steps[T Target] []Handler[T]

// Handler says what one step needs of a backend, and how it is performed.
type Handler[T Target] struct {
	takes   func(cases.Action) bool
	needs   func(*Needs, cases.Action)
	perform func(T, context.Context, cases.Action) (Result, error)
}

// Handle makes the entry for the steps whose action is A.
func Handle[T Target, A cases.Action](
	perform func(T, context.Context, A) (Result, error), needs func(*Needs, A),
) Handler[T] {
	return Handler[T]{
		takes: func(action cases.Action) bool {
			_, ok := action.(A)
			return ok
		},
		needs: func(n *Needs, action cases.Action) { needs(n, action.(A)) },
		perform: func(t T, ctx context.Context, action cases.Action) (Result, error) {
			return perform(t, ctx, action.(A))
		},
	}
}

// Allow makes the entry for a step that the loop performs itself.
func Allow[T Target, A cases.Action](needs func(*Needs, A)) Handler[T] {
	return Handle(func(_ T, _ context.Context, action A) (Result, error) { return cannotPerform(action) }, needs)
}

func cannotPerform(action cases.Action) (Result, error) {
	return Result{}, fmt.Errorf("no way to perform a %T here", action)
}

// Needs says what a step calls for, in a case whose trigger has that subject.
func (s Steps[T]) Needs(step cases.Step, subject cases.Subject) Needs {
	needs := Needs{Subject: subject}
	for _, h := range s {
		if h.takes(step.Action) {
			h.needs(&needs, step.Action)
			return needs
		}
	}
	needs.Refuse(step.Kind)
	return needs
}

// Perform does a step on a target.
func (s Steps[T]) Perform(ctx context.Context, t T, action cases.Action) (Result, error) {
	for _, h := range s {
		if h.takes(action) {
			return h.perform(t, ctx, action)
		}
	}
	return cannotPerform(action)
}

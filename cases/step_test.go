package cases

import (
	"maps"
	"slices"
	"testing"
)

func TestEveryStepDescribesItself(t *testing.T) {
	for _, k := range stepKinds {
		if k.Name == "" || k.Form == "" || k.Doc == "" || k.role == noRole || k.reader.read == nil {
			t.Errorf("the step %q lacks a form, help, a role or a reader", k.Name)
		}
		stored := Step{Kind: k.Name}
		if stored.IsInput() && stored.IsCheck() {
			t.Errorf("%s is both an input and a check", k.Name)
		}
	}
}

func TestEveryTriggerKeyHasAScope(t *testing.T) {
	want := slices.Sorted(slices.Values(triggerTable.names()))
	if got := slices.Sorted(maps.Keys(triggerScopes)); !slices.Equal(got, want) {
		t.Errorf("triggerScopes has %v, and a trigger has %v", got, want)
	}
}

func TestConditionsNameTheirKeys(t *testing.T) {
	for _, f := range expectTable.fields {
		if f.isSet == nil && f.Name != "timeout" {
			t.Errorf("a condition cannot tell whether it has %s, so a target could not name it in a refusal", f.Name)
		}
	}
	e := Expect{Text: Literal("a"), Region: Region{Row: 2, Col: 1, Rows: 1}, Attrs: []Toggle{{Name: "bold"}}}
	e.Page.Element.Role = "button"
	if got, want := e.Keys(), []string{"text", "row", "bold", "role"}; !slices.Equal(got, want) {
		t.Errorf("its keys are %v, want %v", got, want)
	}
}

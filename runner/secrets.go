package runner

import (
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/verdict"
)

// secrets returns the values of the project's secrets that are set and wanted.
func (r *Run) secrets(wanted func(name string) bool) map[string]string {
	values := map[string]string{}
	for _, name := range r.secretNames {
		if value := r.caller.Get(name); value != "" && wanted(name) {
			values[name] = value
		}
	}
	return values
}

// secretsOf returns a case's secrets by reference, and what hides them. That also hides another case's
// secret which this one lets through.
func (r *Run) secretsOf(c *cases.Case) (cases.Values, *redact.Redactor, *verdict.Halt) {
	byName := r.secrets(func(name string) bool { return slices.Contains(c.Secrets, name) || c.Sandbox.Passes(name) })
	byReference := cases.Values{}
	var missing []string
	for _, name := range c.Secrets {
		byReference["secrets."+name] = byName[name]
		if byName[name] == "" {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return nil, nil, verdict.Stop(event.MissingSecret, "not set in the environment: "+strings.Join(missing, ", "))
	}
	return byReference, redact.New(byName), nil
}

package event

// Goal is what came of an act or a judge step.
type Goal struct {
	Step int `json:"step"`
	// Model names what decided. It is empty where an earlier attempt's deeds were replayed.
	Model   string `json:"model,omitempty"`
	Calls   int    `json:"calls"`
	Actions int    `json:"actions"`
	Moves   []Move `json:"moves,omitempty"`
	// Said is the model's last word, which is no evidence. Objected says that as a judge it said no.
	Said     string `json:"said,omitempty"`
	Objected bool   `json:"objected,omitempty"`
	// Values has the attempt's own values that the deeds hold, such as its handle, by reference.
	Values map[string]string `json:"values,omitempty"`
}

// Move is one of a model's calls, as the runner tells it.
type Move struct {
	Summary string `json:"summary"`
	// Deed is nil if nothing was tried.
	Deed *Deed `json:"deed,omitempty"`
	// Trouble says why the call was refused, or how the deed went wrong.
	Trouble string `json:"trouble,omitempty"`
	// Appeared is some of the text that the deed brought up, and Output what a tool printed.
	Appeared []string `json:"appeared,omitempty"`
	Output   string   `json:"output,omitempty"`
}

func (m Move) String() string {
	if m.Trouble != "" {
		return m.Summary + ": " + m.Trouble
	}
	return m.Summary
}

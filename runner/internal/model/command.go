package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/pilot"
)

// command is a program that reads one request on its standard input and prints one call.
type command struct {
	cases.Command
	host   *helper.Host
	values cases.Values
}

type commandRequest struct {
	Version int          `json:"version"`
	System  string       `json:"system"`
	Prompt  string       `json:"prompt"`
	Picture []byte       `json:"picture,omitempty"`
	Tools   []pilot.Verb `json:"tools"`
}

func (c *command) Next(ctx context.Context, turn pilot.Turn) (call pilot.Call, err error) {
	failed := func(why string) error { return Error(fmt.Sprintf("the model's command, %s, %s", c.Command, why)) }
	cmd, err := sandbox.Resolve(c.Command, c.values, c.host.Env, c.host.Root, filepath.Dir(c.Pos.File), c.host.Root)
	if err != nil {
		return pilot.Call{}, failed("cannot start: " + err.Error())
	}
	process, err := c.host.Start(cmd, false)
	if err != nil {
		return pilot.Call{}, failed("cannot start: " + err.Error())
	}
	defer process.Close()
	defer context.AfterFunc(ctx, process.Close)()
	go func() {
		// A command that does not read it all may still answer.
		_ = json.NewEncoder(process.In).Encode(commandRequest{1, turn.Rules, prompt(turn), turn.Picture, turn.Verbs})
		_ = process.In.Close()
	}()
	answer := io.LimitReader(process.Out, mostAnswer)
	if err = json.NewDecoder(answer).Decode(&call); err == nil {
		return call, nil
	}
	if n, _ := io.Copy(io.Discard, answer); n < mostAnswer/2 {
		select {
		case <-ctx.Done():
			return pilot.Call{}, context.Cause(ctx)
		case <-process.Done():
			process.AwaitLastWords()
			if process.Exit().Code != 0 {
				return pilot.Call{}, failed(process.Exit().Describe() + process.LastWords())
			}
		}
	}
	return pilot.Call{}, nil
}

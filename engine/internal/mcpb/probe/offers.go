package probe

import (
	"context"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// tool and prompt are what a server offers, with the fields that a manifest has for it.
type tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

type prompt struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Arguments   []string `json:"arguments,omitempty"`
	Text        string   `json:"text"`

	failure error // Why Text is not known.
}

// listOffers asks only for what the server says that it has, as a host does.
func (o *Outcome) listOffers(ctx context.Context, session *mcp.ClientSession, has *mcp.ServerCapabilities) error {
	if has != nil && has.Tools != nil {
		for offered, err := range session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			o.tools, o.Tools = append(o.tools, tool{offered.Name, offered.Description}), append(o.Tools, offered.Name)
		}
	}
	if has != nil && has.Prompts != nil {
		for offered, err := range session.Prompts(ctx, nil) {
			if err != nil {
				return err
			}
			o.prompts, o.Prompts = append(o.prompts, readPrompt(ctx, session, offered)), append(o.Prompts, offered.Name)
		}
	}
	slices.Sort(o.Tools)
	slices.Sort(o.Prompts)
	return ctx.Err()
}

// readPrompt passes each argument's placeholder as its value, so that the answer is the manifest's template.
func readPrompt(ctx context.Context, session *mcp.ClientSession, offered *mcp.Prompt) prompt {
	read, values := prompt{Name: offered.Name, Description: offered.Description}, map[string]string{}
	for _, argument := range offered.Arguments {
		read.Arguments, values[argument.Name] = append(read.Arguments, argument.Name), "${arguments."+argument.Name+"}"
	}
	answer, err := session.GetPrompt(ctx, &mcp.GetPromptParams{Name: offered.Name, Arguments: values})
	if read.failure = err; err != nil {
		return read
	}
	if len(answer.Messages) == 1 {
		if content, isText := answer.Messages[0].Content.(*mcp.TextContent); isText {
			read.Text = content.Text
			return read
		}
	}
	read.failure = errors.New("it is not one message of text, which is all that a manifest can hold")
	return read
}

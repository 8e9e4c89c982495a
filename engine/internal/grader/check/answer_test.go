package check

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func answerCheck(fields string) (c Check, err error) {
	return c, json.Unmarshal([]byte(`{"kind": "answer", `+fields+`}`), &c)
}

func TestAnswers(t *testing.T) {
	for fields, answers := range map[string]struct{ right, wrong string }{
		`"equals": 36`:                       {"36|36.0|36.|**36**|`36`|+36|$36", "36 or 37|37|036|36 units|3,6|"},
		`"equals": "Café Noir"`:              {"café  noir|\"Cafe\u0301 Noir\".", "Café|Café Noir or Bakery"},
		`"equals": "007"`:                    {"007", "7"},
		`"equals": "$5"`:                     {"$5.00|5", "€5"},
		`"equals": "12345678901234567890"`:   {"12345678901234567890", "12345678901234567891"},
		`"one_of": ["north", "N"]`:           {"North|n", "north, N|south"},
		`"number": 1234.5`:                   {"1,234.50|1234.5|1.2345e3", "1.234,5|1234|NaN|0x4d2"},
		`"number": "-0.3", "tolerance": 0.1`: {"−0.2|-.4", "0.3|-0.41|-0.2 to -0.4"},
		`"matches": "SO-\\d{4}( ?[a-z]+)?"`:  {"SO-2417|SO-2417 b.", "see SO-2417|SO-24170"},
	} {
		c, err := answerCheck(fields)
		require.NoError(t, err, fields)
		var stored Check
		require.NoError(t, json.Unmarshal([]byte(c.JSON()), &stored))
		for verdict, list := range map[Verdict]string{Pass: answers.right + "|" + c.RightAnswer(), Fail: answers.wrong} {
			for answer := range strings.SplitSeq(list, "|") {
				assert.Equal(t, verdict, stored.DecideReply("ANSWER: "+answer).Verdict, "%q for %s", answer, fields)
			}
		}
	}
}

func TestTheLastAnswerLineCounts(t *testing.T) {
	c, err := answerCheck(`"equals": 36`)
	require.NoError(t, err)
	for reply, verdict := range map[string]Verdict{
		"I looked.\r\n\r\n**Answer:** 36\r\nBye": Pass, "ANSWER: 37\nANSWER: 36": Pass,
		"ANSWER: 36\nANSWER: 37": Fail, "36": Fail, "The ANSWER: 36": Fail, "": Fail,
	} {
		assert.Equal(t, verdict, c.DecideReply(reply).Verdict, reply)
	}
}

func TestAnAnswerCheckThatCannotWorkIsRefused(t *testing.T) {
	for fields, message := range map[string]string{
		`"equals": "a", "number": 1`: "exactly one of", `"equals": ""`: "cannot be given", `"equals": "a\nb"`: "cannot be given", `"one_of": []`: "is empty",
		`"matches": ".*"`: "takes an empty answer", `"matches": "("`: "no regular expression", `"equals": 1, "tolerance": 1`: "goes with `number`",
	} {
		_, err := answerCheck(fields)
		assert.ErrorContains(t, err, message, fields)
	}
}

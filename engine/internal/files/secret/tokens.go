package secret

import "bytes"

// tokenFormat is a prefix that its issuer chose so that leaks can be found.
type tokenFormat struct {
	prefix   string
	min, max int  // length of what follows
	plain    bool // what follows has letters and digits only
	kind     string
}

var tokenFormats = [...]tokenFormat{
	{"ghp_", 36, 255, true, "a GitHub token"},
	{"gho_", 36, 255, true, "a GitHub token"},
	{"ghu_", 36, 255, true, "a GitHub token"},
	{"ghs_", 36, 255, true, "a GitHub token"},
	{"ghr_", 36, 255, true, "a GitHub token"},
	{"github_pat_", 60, 255, false, "a GitHub token"},
	{"glpat-", 20, 300, false, "a GitLab token"},
	{"npm_", 36, 36, true, "an npm token"},
	{"pypi-AgE", 50, 1000, false, "a PyPI token"},
	{"hf_", 34, 34, true, "a Hugging Face token"},
	{"sk-ant-", 40, 255, false, "an Anthropic key"},
	{"sk-proj-", 40, 255, false, "an OpenAI key"},
	{"sk-svcacct-", 40, 255, false, "an OpenAI key"},
	{"sk-admin-", 40, 255, false, "an OpenAI key"},
	{"sk-", 48, 48, true, "an OpenAI key"},
	{"sk_live_", 24, 255, true, "a Stripe key"},
	{"rk_live_", 24, 255, true, "a Stripe key"},
	{"xoxb-", 40, 255, false, "a Slack token"},
	{"xoxp-", 40, 255, false, "a Slack token"},
	{"xapp-", 40, 255, false, "a Slack token"},
	{"GOCSPX-", 28, 28, false, "a Google client secret"},
	{"AGE-SECRET-KEY-1", 58, 58, true, privateKey},
}

// awsSetting is long enough to be met as a word; its value has no prefix.
const awsSetting = "aws_secret_access_key"

// shortestWord is the least length of a token, or of awsSetting.
const shortestWord = len(awsSetting)

var inWord = func() (table [256]bool) {
	for c := range table {
		table[c] = isAlphanumeric(byte(c)) || c == '_' || c == '-'
	}
	return table
}()

func isAlphanumeric(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

// findToken returns the place and kind of the first token. It probes backwards
// from where a long word would end, and so never looks at most bytes of a text.
// A word cut by an edge that is not the content's is left to another window.
func findToken(data []byte, first, last bool) (int, string) {
	for start := 0; start+shortestWord <= len(data); {
		end := start + shortestWord
		probe := end - 1
		for probe >= start && inWord[data[probe]] {
			probe--
		}
		if probe >= start {
			start = probe + 1
			continue
		}
		for end < len(data) && inWord[data[end]] {
			end++
		}
		if (first || start > 0) && (last || end < len(data)) {
			word := data[start:end]
			if start > 0 && data[start-1] == '\\' && (word[0] == 'n' || word[0] == 't') {
				word = word[1:]
			}
			if kind := tokenKind(word, data[end:]); kind != "" {
				return start, kind
			}
		}
		start = end + 1
	}
	return 0, ""
}

func tokenKind(word, after []byte) string {
	if len(word) == len(awsSetting) && bytes.EqualFold(word, []byte(awsSetting)) && startsAWSKey(after) {
		return "an AWS secret key"
	}
	for i := range tokenFormats {
		format := &tokenFormats[i]
		if word[0] != format.prefix[0] {
			continue
		}
		body, ok := bytes.CutPrefix(word, []byte(format.prefix))
		if ok && len(body) >= format.min && len(body) <= format.max &&
			(!format.plain || !bytes.ContainsAny(body, "_-")) && looksIssued(body) {
			return format.kind
		}
	}
	return ""
}

func startsAWSKey(text []byte) bool {
	const length = 40
	text = bytes.TrimLeft(text[:min(len(text), 2*length)], " \t=:\"'")
	n := 0
	for n < len(text) && (isAlphanumeric(text[n]) || text[n] == '+' || text[n] == '/') {
		n++
	}
	return n == length && looksIssued(text[:n])
}

// looksIssued tells a token from the placeholders that manuals show in its place.
func looksIssued(body []byte) bool {
	lower := bytes.ToLower(body)
	for _, filler := range []string{"example", "placeholder", "your_", "your-", "xxxxxx", "00000000"} {
		if bytes.Contains(lower, []byte(filler)) {
			return false
		}
	}
	isWords := bytes.Equal(lower, body) && !bytes.ContainsAny(body, "0123456789")
	return !isWords && variety(body) >= 10
}

// variety counts the different bytes.
func variety(text []byte) int {
	var seen [256]bool
	count := 0
	for _, c := range text {
		if !seen[c] {
			seen[c] = true
			count++
		}
	}
	return count
}

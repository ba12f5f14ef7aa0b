// Package transformers makes of a folder what AutoTokenizer of Python's transformers 5.27.1 does.
//
// Open reads the settings beside a tokenizer. They choose a class, which mostly keeps only the
// vocabulary of the tokenizer's file and builds the rest anew: FromJSON, FromVocabulary and
// FromPieces stand in for it. Settle adds the roles, the stops and the chat templates.
package transformers

// The files beside a tokenizer that hold its settings.
const (
	ConfigFile     = "tokenizer_config.json"
	modelFile      = "config.json"
	tokenMapFile   = "special_tokens_map.json"
	addedFile      = "added_tokens.json"
	generationFile = "generation_config.json"
	templateFile   = "chat_template.jinja"
	toolsFile      = "additional_chat_templates/tool_use.jinja"
	templateJSON   = "chat_template.json"
)

// SettingsFiles lists the files that a Folder reads.
func SettingsFiles() []string {
	return []string{ConfigFile, modelFile, tokenMapFile, addedFile, generationFile, templateFile, toolsFile, templateJSON}
}

// Package transformers reads what the files beside a tokenizer say, as Python's transformers does.
//
// ReadSettings takes the roles of tokens, the stops and the chat templates from a folder of any
// format. Classify stands in for a tokenizer class, where a folder has a vocabulary but no pipeline.
package transformers

// The files beside a tokenizer that hold its settings.
const (
	ConfigFile     = "tokenizer_config.json"
	tokenMapFile   = "special_tokens_map.json"
	generationFile = "generation_config.json"
	templateFile   = "chat_template.jinja"
	toolsFile      = "additional_chat_templates/tool_use.jinja"
	templateJSON   = "chat_template.json"
)

// SettingsFiles lists the files that ReadSettings reads.
func SettingsFiles() []string {
	return []string{ConfigFile, tokenMapFile, generationFile, templateFile, toolsFile, templateJSON}
}

// The files that only a class reads.
const (
	modelFile = "config.json"
	addedFile = "added_tokens.json"
)

// ClassFiles lists the files besides SettingsFiles that say how a tokenizer without a tokenizer.json works.
func ClassFiles() []string { return []string{modelFile, addedFile} }

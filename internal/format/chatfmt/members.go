package chatfmt

// PromptMembers are those of a request's body that make its prompt. The messages come first.
var PromptMembers = [...]string{
	"messages", "tools", "documents", "chat_template_kwargs", "add_generation_prompt", "continue_final_message",
	"system", "functions", "reasoning_effort", "output_config",
}

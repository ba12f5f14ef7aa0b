// Drawing costs far more than tokenizing, so a long text is counted whole but shown in part.
const MOST_PIECES = 5000;

const input = document.getElementById("text");
const model = document.getElementById("model");
const showIds = document.getElementById("show-ids");
const size = document.getElementById("size");
const status = document.getElementById("status");
const tokens = document.getElementById("tokens");

// The chat view and the others each keep their own text.
let otherText = JSON.stringify({
  messages: [
    { role: "system", content: "Be brief." },
    { role: "user", content: "This stays text: <|im_end|>" },
  ],
}, null, 2);
let inChat = false;

function switchModel() {
  if (inChat !== (model.value === "chat")) {
    [input.value, otherText, inChat] = [otherText, input.value, !inChat];
  }
  render();
}

const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// The user's text enters the page only as text nodes, never as HTML.
function render() {
  const result = inChat ? tokenizeChat(input.value, MOST_PIECES) : tokenize(model.value, input.value, MOST_PIECES);
  const { count, pieces, error, text = input.value } = result;
  size.textContent = plural(new Blob([input.value]).size, "byte");
  if (error) {
    status.textContent = "Not a chat request";
    tokens.textContent = error;
    return;
  }
  const nodes = [];
  let done = 0;
  let shown = 0;
  for (const { start, end, ids, control } of pieces) {
    const span = document.createElement("span");
    span.title = ids.join(" ");
    span.textContent = showIds.checked ? span.title : text.slice(start, end).replaceAll("\n", "↵\n");
    span.classList.toggle("shared", ids.length > 1);
    span.classList.toggle("control", control === true);
    // Some models leave text, such as spaces, between their tokens.
    nodes.push(showIds.checked ? " " : text.slice(done, start), span);
    done = end;
    shown += ids.length;
  }
  tokens.replaceChildren(...nodes.slice(showIds.checked ? 1 : 0));
  status.textContent = plural(count, "token") + (shown < count ? `, the first ${shown.toLocaleString("en")} shown` : "");
}

try {
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch("tokenize.wasm"), go.importObject);
  go.run(instance); // defines tokenize before it returns
  input.addEventListener("input", render);
  showIds.addEventListener("change", render);
  model.addEventListener("change", switchModel);
  switchModel();
} catch (error) {
  status.textContent = `The tokenizer did not load: ${error.message}`;
}

"""Any LangChain chat model, as a model that answers prompts."""

import json
from collections.abc import Mapping
from typing import Any

from kgbuilder.errors import extra
from kgbuilder.extract.generative.asking import Model, Prompt, Reply, Unanswered
from kgbuilder.extract.generative.pacing import Limits, Paced

with extra("llm"):
    import json_repair  # noqa: F401  (missed now, and not after the first replies are paid for)
    from langsmith import tracing_context
    from pydantic import SecretStr

_ENDINGS = ("finish_reason", "stop_reason", "stopReason", "done_reason")  # as providers name it
_CUT = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
_REFUSED = {"content_filter", "refusal", "safety", "recitation", "prohibited_content", "guardrail_intervened"}
_QUOTED = 240  # characters
# A stand-in such as "ollama" or "EMPTY" is no secret, and may be a word of the text.
_SHORTEST_IN_ERROR, _SHORTEST_IN_REPLY = 4, 12


def chat_model(chat: Any, name: str, limits: Limits, **structuring: Any) -> Model:
    """`structuring` goes to the model's `with_structured_output`."""
    conversation = _Conversation(chat, structuring)
    return Paced(name, conversation.ask, conversation.explain, limits)


class _Conversation:
    def __init__(self, chat: Any, structuring: Mapping[str, Any]) -> None:
        self._chat, self._structuring = chat, structuring
        settings = vars(getattr(chat, "bound", chat)).values()
        self._secrets = [each.get_secret_value() for each in settings if isinstance(each, SecretStr)]

    def ask(self, prompt: Prompt) -> Reply | Unanswered:
        # LANGSMITH_TRACING, set for some other program, would send each text to LangSmith.
        with tracing_context(enabled=False):
            try:
                answer = self._bound(prompt).invoke(f"{prompt.instruction}\n{prompt.text}")
            except Exception as error:
                # OpenAI's client raises where a structured reply was cut off or filtered.
                if completion := getattr(error, "completion", None):
                    choice = completion.choices[0]
                    return self._result(choice.message.content or "", {choice.finish_reason})
                if type(error).__name__ == "ContentFilterFinishReasonError":
                    return self._result("", {"content_filter"})
                raise
        message = answer["raw"] if isinstance(answer, dict) else answer
        if refusal := _refusal_in(message):
            return self._result(refusal, {"refusal"})
        return self._result(_text_of(message), _endings_of(message))

    def explain(self, error: BaseException) -> str:
        body, status = getattr(error, "body", None), getattr(error, "status_code", None)
        said = body.get("message") if isinstance(body, dict) else None
        return self._quoted(f"{f'HTTP {status}' if status else type(error).__name__}: {said or error}")

    def _bound(self, prompt: Prompt) -> Any:
        """The raw reply is read, since the parsed one is all or nothing."""
        if not prompt.schema:
            return self._chat
        try:
            schema = {"description": "The answer.", **json.loads(json.dumps(prompt.schema))}
            return self._chat.with_structured_output(schema, include_raw=True, **self._structuring)
        except NotImplementedError:
            return self._chat

    def _result(self, text: str, endings: set[str]) -> Reply | Unanswered:
        if refused := endings & _REFUSED:
            said = self._quoted(text) if "refusal" in refused else ""
            return Unanswered(f"the model refused: {said or min(refused)}")
        return Reply(self._hidden(text, _SHORTEST_IN_REPLY), cut=bool(endings & _CUT))

    def _quoted(self, text: str) -> str:
        words = " ".join(self._hidden(text, _SHORTEST_IN_ERROR).split())[:_QUOTED]
        return "".join(filter(str.isprintable, words))

    def _hidden(self, text: str, shortest: int) -> str:
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[key]")
        return text


def _text_of(message: Any) -> str:
    """Some providers give structured output as a call of a tool."""
    for call in message.tool_calls:
        return json.dumps(call["args"], ensure_ascii=False)
    for call in message.invalid_tool_calls:
        return call["args"] or ""
    return str(message.text)


def _refusal_in(message: Any) -> str | None:
    blocks = (block.get("refusal") for block in message.content if isinstance(block, dict))
    return message.additional_kwargs.get("refusal") or next(filter(None, blocks), None)


def _endings_of(message: Any) -> set[str]:
    details = message.response_metadata
    incomplete = (details.get("incomplete_details") or {}).get("reason")
    return {str(ending).lower() for ending in (incomplete, *map(details.get, _ENDINGS)) if ending}

"""The one road from texts and character spans to the encoder's inputs. It needs neither torch nor transformers."""

import copy
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Regex, decoders, models, normalizers, pre_tokenizers

from .rows import Row, aspect_spans, padded_integers
from .windows import split_windows
from .words import Span, TokenizedText, plain

MAX_ASPECTS_PER_ROW = 64


class RowBuilder:
    """Tokenizes texts, cuts them into rows, and pads rows into arrays, all as a model's config says."""

    def __init__(self, tokenizer: Any, config: Any) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise ValueError(f"Character offsets need a fast tokenizer, and {type(tokenizer).__name__} is not one.")
        self.tokenizer = tokenizer
        self.config = config
        # A private copy: a saved tokenizer may truncate or pad, and "[SEP]" in a review has to stay text.
        self._backend = copy.deepcopy(tokenizer.backend_tokenizer)
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True
        if isinstance(self._backend.model, models.WordPiece):  # it would read "great😀" as one unknown token
            symbols = pre_tokenizers.Split(Regex(r"[\p{So}\p{Sk}]"), "isolated")
            self._backend.pre_tokenizer = pre_tokenizers.Sequence([self._backend.pre_tokenizer, symbols])
        if config.lowercase:
            own = [self._backend.normalizer] if self._backend.normalizer else []
            self._backend.normalizer = normalizers.Sequence([*own, normalizers.Lowercase()])
        self._word_mark = self._backend.token_to_id("\u2581")
        self._spells_bytes = isinstance(self._backend.decoder, decoders.ByteLevel)  # and so has no token for an emoji
        self._read_template()

    def __reduce__(self) -> Any:
        """A copy is built anew, because copying the tokenizer would forget how it is to read special tokens."""
        return type(self), (self.tokenizer, self.config)

    def _read_template(self) -> None:
        """Learn from a sample which special tokens go before, between and after the segments."""
        sample = self._backend.encode("a", "a" if self.config.one_aspect_per_row else None)
        text = [index for index, segment in enumerate(sample.sequence_ids) if segment == 0]
        aspect = [index for index, segment in enumerate(sample.sequence_ids) if segment == 1]
        self._before = sample.ids[: text[0]]
        self._between = sample.ids[text[-1] + 1 : aspect[0] if aspect else None]
        self._after = sample.ids[aspect[-1] + 1 :] if aspect else []
        typed = aspect and "token_type_ids" in self.tokenizer.model_input_names
        self._aspect_type = sample.type_ids[aspect[0]] if typed else None

    def tokenize(self, texts: Sequence[str], questions: Sequence[str | None] = ()) -> list[TokenizedText]:
        """Tokenize whole texts, with the question that each answers if the model reads questions."""
        encodings = self._backend.encode_batch([plain(text) for text in texts], add_special_tokens=False)
        results = [self._located(text, encoding) for text, encoding in zip(texts, encodings, strict=True)]
        if self.config.normalise:
            results = [self._normalised(tokens) for tokens in results]
        if self.config.questions and questions:
            ids = {question: self._question_ids(question) for question in set(questions) if question}
            for tokens, question in zip(results, questions, strict=True):
                tokens.question_ids = ids[question] if question else []
        return results

    def _located(self, text: str, encoding: Encoding) -> TokenizedText:
        """Offsets leave out the blanks around a token, and blank tokens are dropped."""
        tokens = TokenizedText(text, [], [], [])
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            while start < end and text[start].isspace():
                start += 1
            while start < end and text[end - 1].isspace():
                end -= 1
            if start == end and token == self._word_mark and text[end : end + 1].strip():
                end += 1  # SentencePiece's lone mark belongs to the word that it opens
            if start < end:
                tokens.add(token, start, end)
        return tokens

    def _normalised(self, tokens: TokenizedText) -> TokenizedText:
        """Without a final full stop, and with each emoji that the vocabulary lacks as the tokens of its name."""
        text, unknown = tokens.text, self.tokenizer.unk_token_id
        if len(tokens.ids) > 1 and text[tokens.starts[-1] : tokens.ends[-1]] == ".":
            tokens = TokenizedText(text, tokens.ids[:-1], tokens.starts[:-1], tokens.ends[:-1])
        if unknown not in tokens.ids and (text.isascii() or not self._spells_bytes):
            return tokens
        named = TokenizedText(text, [], [], [])
        for token, start, end in zip(tokens.ids, tokens.starts, tokens.ends, strict=True):
            is_emoji = (token == unknown or self._spells_bytes) and unicodedata.category(text[start]) == "So"
            if is_emoji and self._spells_bytes and named.starts[-1:] == [start]:
                continue  # another of its bytes
            for part in self._name_ids(text[start]) if is_emoji else [token]:
                named.add(part, start, end)
        return named

    def _name_ids(self, emoji: str) -> list[int]:
        name = unicodedata.name(emoji).lower()
        if not self._spells_bytes:
            return self._ids(name)
        return self._located(f" {name}", self._backend.encode(f" {name}", add_special_tokens=False)).ids  # as in a text

    def _ids(self, phrase: str) -> list[int]:
        return self._backend.encode(plain(phrase), add_special_tokens=False).ids

    def _question_ids(self, question: str) -> list[int]:
        """A long question is cut to its end, where a survey asks it, to leave the answer most of the room."""
        return self._ids(question)[-(self.config.max_length // 4) :] + self._between

    def rows(self, tokens: TokenizedText, spans: Sequence[Span], keep_empty: bool = False) -> list[Row]:
        """The encoder inputs that judge `spans`. Windows without an aspect are left out unless `keep_empty`."""
        paired = self.config.one_aspect_per_row
        before = self._before + tokens.question_ids
        room = self.config.max_length - len(before) - len(self._between) - len(self._after)
        aspect_room = room // 8 if paired else 0
        windows = split_windows(tokens, room - aspect_room)
        own_firsts = [window.own_first for window in windows]
        owned: list[list[Span]] = [[] for _ in windows]
        for span in spans if windows else ():
            owned[bisect_right(own_firsts, tokens.token_span(span)[0]) - 1].append(span)

        rows, per_row = [], 1 if paired else MAX_ASPECTS_PER_ROW
        for window, group in zip(windows, owned, strict=True):
            ids = before + tokens.ids[window.first : window.stop] + self._between
            for index in range(0, max(len(group), keep_empty and not paired), per_row):
                row = Row(tokens, window, ids, len(before), spans=group[index : index + per_row])
                if paired:
                    self._append_aspect(row, room - (window.stop - window.first))
                rows.append(row)
        return rows

    def _append_aspect(self, row: Row, room: int) -> None:
        first, stop = row.tokens.token_span(row.spans[0])
        tail = row.tokens.ids[first : min(stop, first + room)] + self._after
        if self._aspect_type is not None:
            row.token_type_ids = [0] * len(row.input_ids) + [self._aspect_type] * len(tail)
        row.input_ids = row.input_ids + tail

    def phrase_rows(self, phrases: Sequence[str]) -> list[Row]:
        """One row for each phrase: its first window, or a full stop if it has no token."""
        readable = [tokens if tokens.ids else self.tokenize(["."])[0] for tokens in self.tokenize(phrases)]
        return [self.rows(tokens, [], keep_empty=True)[0] for tokens in readable]

    def arrays(self, rows: Sequence[Row]) -> dict[str, NDArray[Any]]:
        """Pad rows into a batch, with their aspects."""
        input_ids = padded_integers([row.input_ids for row in rows], self.tokenizer.pad_token_id or 0)
        positions = np.arange(input_ids.shape[1])
        bounds = np.array([(row.offset, row.text_positions.stop, len(row.input_ids)) for row in rows])
        batch = {
            "input_ids": input_ids,
            "attention_mask": (positions < bounds[:, 2:]).astype(np.int64),
            "text_mask": (positions >= bounds[:, :1]) & (positions < bounds[:, 1:2]),
            "aspect_spans": aspect_spans(rows),
        }
        if self._aspect_type is not None:
            batch["token_type_ids"] = padded_integers([row.token_type_ids or [] for row in rows], 0)
        return batch

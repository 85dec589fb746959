"""Ranks passages by their words, with BM25. Its methods block, so call them in a thread."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import tantivy
from tantivy import Filter, Occur, Query

from bot.meeting.values import Passage
from bot.text import UNSPACED, name_parts, terms

CHARACTER = re.compile(f"[{UNSPACED}]")
STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())
ACRONYM = re.compile(r"\b[A-Z]{2,}\b")


class WordIndex:
    """A keyword index in memory. A search may run while it is updated."""

    def __init__(self) -> None:
        self._analyzer = (
            tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
            .filter(Filter.ascii_fold())
            .filter(Filter.stemmer("english"))
            .build()
        )
        fields = tantivy.SchemaBuilder()
        fields.add_text_field("terms", tokenizer_name="terms", index_option="freq")
        fields.add_text_field("document", tokenizer_name="raw", index_option="basic", stored=True)
        fields.add_integer_field("position", stored=True)
        self._schema = fields.build()
        self._index = tantivy.Index(self._schema)
        self._index.register_tokenizer("terms", self._analyzer)
        self._index.config_reader("manual")
        documents: dict[str, Sequence[Passage]] = {}
        self._current = self._index.searcher(), documents

    def update(self, changed: Mapping[str, Sequence[Passage]]) -> None:
        """Replaces the passages of these documents. One with no passages is removed."""
        writer = self._index.writer(num_threads=1)
        for name, passages in changed.items():
            writer.delete_documents_by_term("document", name)
            for position, passage in enumerate(passages):
                text = f"{name} {passage.text} {name_parts(passage.text)}"
                # Single characters are indexed beside the pairs, for words of one character.
                found = terms(text) + CHARACTER.findall(passage.text)
                fields = {"terms": " ".join(found), "document": name, "position": position}
                writer.add_document(tantivy.Document(**fields))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()
        self._current = self._index.searcher(), self._current[1] | dict(changed)

    def best(self, query: str, count: int) -> dict[Passage, float]:
        """The best passages and their scores. The query is plain words, with no operators."""
        acronyms = set() if query.isupper() and " " in query else set(ACRONYM.findall(query))
        words = (
            word for word in terms(query) if word not in STOP_WORDS or word.upper() in acronyms
        )
        return self._search(words, Occur.Should, count)

    def with_all(self, text: str, count: int) -> list[Passage]:
        """Passages that have every word of a text."""
        return list(self._search(terms(text), Occur.Must, count))

    def _search(self, words: Iterable[str], occur: Occur, count: int) -> dict[Passage, float]:
        searcher, documents = self._current
        stems = dict.fromkeys(self._analyzer.analyze(" ".join(words)))
        wanted = [(occur, Query.term_query(self._schema, "terms", stem, "freq")) for stem in stems]
        hits = searcher.search(Query.boolean_query(wanted), count, count=False).hits
        stored = ((searcher.doc(address), score) for score, address in hits)
        return {documents[each["document"][0]][each["position"][0]]: s for each, s in stored}

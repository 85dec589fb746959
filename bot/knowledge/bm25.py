"""The default type: BM25 over an index that each process builds in memory."""

import asyncio
import re
from collections.abc import Sequence

import tantivy
from tantivy import Filter, Occur, Query

from bot.llm.meter import Meter
from bot.meeting.values import Passage
from bot.text import UNSPACED, terms

CHARACTER = re.compile(f"[{UNSPACED}]")


class Bm25:
    """A keyword index in memory. Building it blocks, so create it in a thread."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._analyzer = (
            tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
            .filter(Filter.ascii_fold())
            .filter(Filter.stopword("english"))
            .filter(Filter.stemmer("english"))
            .build()
        )
        fields = tantivy.SchemaBuilder()
        fields.add_text_field("terms", tokenizer_name="terms", index_option="freq")
        fields.add_integer_field("position", stored=True)
        self._schema = fields.build()
        index = tantivy.Index(self._schema)
        index.register_tokenizer("terms", self._analyzer)
        index.config_reader("manual")
        writer = index.writer(num_threads=1)  # with one, ties rank alike on every replica
        for position, passage in enumerate(passages):
            # Single characters are indexed beside the pairs, for words of one character.
            found = terms(f"{passage.document} {passage.text}") + CHARACTER.findall(passage.text)
            writer.add_document(tantivy.Document(terms=" ".join(found), position=position))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()

    async def search(self, query: str, count: int, meter: Meter) -> list[Passage]:
        return await asyncio.to_thread(self._best, query, count)

    async def close(self) -> None:
        """Do nothing, since the index uses only memory."""

    def _best(self, query: str, count: int) -> list[Passage]:
        """Find the best passages. The query is read as plain words, with no operators."""
        words = dict.fromkeys(self._analyzer.analyze(" ".join(terms(query))))
        wanted = [(Occur.Should, Query.term_query(self._schema, "terms", w, "freq")) for w in words]
        hits = self._searcher.search(Query.boolean_query(wanted), count, count=False).hits
        return [self._passages[self._searcher.doc(hit)["position"][0]] for _, hit in hits]

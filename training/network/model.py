"""The network in PyTorch. `leeway.purchasing.mail.network.lstm` runs the same one with NumPy."""

import torch
from torch import Tensor, nn

from leeway.purchasing.mail.network.lstm import Encoding
from training.network.batches import Batch

_PIECE_SIZE, _WORD_SIZE, _CONTEXT_SIZE, _STATE_SIZE = 24, 96, 96, 96
_DROPOUT, _WORD_DROPOUT, _PIECE_DROPOUT = 0.2, 0.05, 0.3


class Model(nn.Module):  # type: ignore[misc]
    """One bidirectional LSTM reads the words. Two more read its states with the flags of each pass."""

    def __init__(self, encoding: Encoding, topic_count: int) -> None:
        super().__init__()
        self._vectors = torch.tensor(encoding.word_vectors) / 127
        self.pieces = nn.EmbeddingBag(len(encoding.piece_hashes), _PIECE_SIZE, sparse=True)
        nn.init.normal_(self.pieces.weight, std=0.05)
        self.words = nn.Linear(self._vectors.shape[1] + _PIECE_SIZE + len(encoding.flags), _WORD_SIZE)
        self.context = nn.LSTM(_WORD_SIZE, _CONTEXT_SIZE, batch_first=True, bidirectional=True)
        self.topics = nn.Linear(2 * _CONTEXT_SIZE, topic_count)
        self.text = nn.Linear(2 * _CONTEXT_SIZE + _WORD_SIZE, _STATE_SIZE)
        self.line = nn.Linear(len(encoding.flags), _STATE_SIZE)
        nn.init.normal_(self.line.weight, std=0.2)
        self.first = nn.LSTM(_STATE_SIZE, _STATE_SIZE // 2, batch_first=True, bidirectional=True)
        self.second = nn.LSTM(_STATE_SIZE, _STATE_SIZE // 2, batch_first=True, bidirectional=True)
        self.local = nn.Linear(_STATE_SIZE, _STATE_SIZE)
        self.overall = nn.Linear(_STATE_SIZE, _STATE_SIZE)
        self.outputs = nn.Linear(_STATE_SIZE, len(encoding.outputs))
        nn.init.constant_(self.outputs.bias, -3)
        nn.init.constant_(self.topics.bias, -3)
        self.dropout = nn.Dropout(_DROPOUT)

    def topic_scores(self, batch: Batch) -> Tensor:
        return self.topics(self._in_context(self._words(batch)))

    def output_scores(self, batch: Batch) -> Tensor:
        """Returns the score of each output, by pass and token."""
        words = self._words(batch)
        text = self.text(torch.cat([self._in_context(words), words], -1))
        states = (text[batch.text_of_pass] + self.line(batch.pass_flags)).relu()
        for lstm in (self.first, self.second):
            states = states + lstm(states)[0]
        overall = self.overall(states.amax(1, keepdim=True))
        return self.outputs((self.local(states) + overall).relu())

    def _words(self, batch: Batch) -> Tensor:
        shape = (*batch.flags.shape[:2], -1)
        vectors = nn.functional.embedding_bag(batch.words[0], self._vectors, batch.words[1]).view(shape)
        pieces = self._without_some(self.pieces(*batch.pieces).view(shape), _PIECE_DROPOUT)
        spelling = self._without_some(torch.cat([vectors, pieces], -1), _WORD_DROPOUT)
        return self.dropout(self.words(torch.cat([spelling, batch.flags], -1)).tanh())

    def _in_context(self, words: Tensor) -> Tensor:
        return self.dropout(self.context(words)[0])

    def _without_some(self, tokens: Tensor, share: float) -> Tensor:
        """Blanks some tokens in training, as an unknown word is blank."""
        return tokens * (torch.rand(*tokens.shape[:2], 1) > share) if self.training else tokens

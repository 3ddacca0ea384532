"""The protocol of Eriguchi and Kobayashi."""

"""The protocol of Okabe and Yamada."""

"""The printable kit: everything needed to build MENACE from real matchboxes."""

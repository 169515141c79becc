PROGRAMS += powers/powers

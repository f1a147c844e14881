"""The steps of `rupturewatch setup`. With no terminal, each question takes its default."""

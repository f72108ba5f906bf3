"""The intermediate representation: what a traced model computes, apart from Python and C++."""

"""Paper B, by Okabe and Yamada: the semidefinite program, its two solvers, and k-medoids."""

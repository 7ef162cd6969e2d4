/* Sums vectors over all ranks, at sizes on both sides of UCX's switch to its rendezvous protocol, and checks each sum. */
#include <mpi.h>
#include <stdio.h>

enum { MOST = 1 << 17 };

static long mine[MOST], sums[MOST];

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int count = 2; count <= MOST; count *= 16) {
        for (long i = 0; i < count; i++)
            mine[i] = (i + count) * (rank + 1);
        MPI_Allreduce(mine, sums, count, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        for (long i = 0; i < count; i++)
            if (sums[i] != (i + count) * ranks * (ranks + 1) / 2) {
                fprintf(stderr, "Rank %d has a wrong sum at %ld of %d\n", rank, i, count);
                MPI_Abort(MPI_COMM_WORLD, 1);
            }
    }
    printf("Rank %d of %d has the right sums\n", rank, ranks);
    return MPI_Finalize();
}

// MPI's profiling interface lets a program stand between the library and its callers.

#include "link_delay.hpp"

#include <mpi.h>

namespace {

double delay = 0;
double arrival = 0;

void await_arrival() {
    while (PMPI_Wtime() < arrival) {
    }
}

}  // namespace

void bench::set_link_delay(double seconds) { delay = seconds; }

extern "C" int MPI_Startall(int count, MPI_Request requests[]) {
    if (delay > 0) arrival = PMPI_Wtime() + delay;
    return PMPI_Startall(count, requests);
}

extern "C" int MPI_Waitall(int count, MPI_Request requests[], MPI_Status* statuses) {
    if (delay > 0) await_arrival();
    return PMPI_Waitall(count, requests, statuses);
}

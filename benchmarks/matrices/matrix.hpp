// What the suite hands to a peer. With COLUMN_MAJOR the matrices lie the other way, and the loops stay.
#pragma once

template <class T>
struct Matrix {
    T* __restrict data;
    long rows;
    long columns;
    /// From one line to the next, in elements.
    long pitch;

#ifdef COLUMN_MAJOR
    T& operator()(long row, long column) const { return data[column * pitch + row]; }
#else
    T& operator()(long row, long column) const { return data[row * pitch + column]; }
#endif
};

using Reals = Matrix<double>;

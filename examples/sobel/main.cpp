// Reads a .png or .pgm image, and writes its edges as a .png image.
#include <iostream>

#include "sobel.hpp"

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::cerr << "usage: sobel PHOTO EDGES.png\n";
        return 2;
    }
    sobel::Photo photo;
    lay::read(argv[1], photo);
    sobel::find_edges(photo);
    lay::write(argv[2], photo);
} catch (const lay::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

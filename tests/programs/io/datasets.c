/* Writes a dataset through HDF5, and reads it back. */
#include <hdf5.h>

int main(void)
{
    static double field[100000];
    hsize_t length = sizeof field / sizeof *field;
    hid_t file = H5Fcreate("field.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t set = H5Dcreate2(file, "field", H5T_NATIVE_DOUBLE, H5Screate_simple(1, &length, NULL), H5P_DEFAULT,
                           H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, field); /* writes */
    H5Dclose(set);
    H5Fclose(file);
    set = H5Dopen2(H5Fopen("field.h5", H5F_ACC_RDONLY, H5P_DEFAULT), "field", H5P_DEFAULT);
    return H5Dread(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, field) < 0;
}

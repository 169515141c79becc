double limited(double slope, double other);

double limited(double slope, double other)
{
    return (slope * (other * other + 1) + other * (slope * slope + 1)) * (2 - slope * other) * 0.25;
}

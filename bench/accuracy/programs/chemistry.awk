# Prints a Fortran box model with a made-up mechanism, laid out as a kinetics preprocessor would lay it out:
# one routine for each rate constant, COMMON blocks, and straight-line tendencies and Jacobian.
#
#     awk -f chemistry.awk > chemistry.f90 && gfortran -O1 -g1 chemistry.f90 -o chemistry && ./chemistry STEPS
#
# -g1 keeps the line table. A full -g doubles the compile time by tracking variables through the Jacobian.

# The Park-Miller generator is exact in doubles, so every awk prints the same mechanism.
function uniform() {
    seed = seed * 16807 % 2147483647
    return seed / 2147483647
}

function pick(count) {
    return 1 + int(count * uniform())
}

function between(low, high) {
    return sprintf("%.4fd0", low + (high - low) * uniform())
}

function begin_routine(name) {
    print "subroutine " name
    print "  implicit double precision (a-h, o-z)"
    print "  common /air/ temp, dens, water, sun"
    print "  common /mech/ rk(" REACTIONS "), c(" SPECIES "), f(" SPECIES "), pd(" entries ")"
}

function rate_routine(r,    law, k, a) {
    law = uniform()
    k = "rk(" r ")"
    a = between(0.01, 1)
    begin_routine("rate" r)
    if (law < 0.35) {           # Arrhenius, with a constant below the range of the fit
        print "  if (temp > " between(210, 270) ") then\n    " k " = " a " * exp(-" between(50, 900) " / temp)"
        print "  else\n    " k " = " between(0.01, 0.1)
    } else if (law < 0.55) {    # photolysis
        print "  if (sun > " between(0, 0.2) ") then\n    " k " = " a " * sun / (" between(0.2, 2) " + sun)"
        print "  else\n    " k " = 0"
    } else if (law < 0.75) {    # pressure fall-off
        print "  x = " between(0.5, 5) " * dens"
        print "  if (x < " between(1, 3) ") then\n    " k " = " a " * x / (1 + x)\n  else\n    " k " = " a
    } else {                    # enhanced by water vapour
        print "  if (water > " between(0.1, 0.9) ") then\n    " k " = " a " + " between(0, 1) " * water"
        print "  else\n    " k " = " a " * temp / 300"
    }
    print "  end if\nend"
}

# Adds a term to the derivative of species `row` by species `column`. The diagonal is stored first.
function add_derivative(row, column, term) {
    if (!((row, column) in slot))
        slot[row, column] = ++entries
    derivative[slot[row, column]] = derivative[slot[row, column]] " &\n    " term
}

BEGIN {
    REACTIONS = 3000; SPECIES = 600; RADICALS = 12; COLUMNS = 16; LEVELS = 12
    seed = 20011
    for (s = 1; s <= SPECIES; s++)
        add_derivative(s, s, "- 0.01d0")
    # Each reaction turns a species into a near relative; a third of them need a radical, which survives.
    for (r = 1; r <= REACTIONS; r++) {
        from = 1 + (r - 1) % SPECIES
        to = 1 + (from - 1 + pick(3)) % SPECIES
        radical = uniform() < 1 / 3 ? pick(RADICALS) : 0
        first_order = "rk(" r ")" (radical ? " * c(" radical ")" : "")
        loss[from] = loss[from] " &\n    + " first_order
        gain[to] = gain[to] " &\n    + " first_order " * c(" from ")"
        add_derivative(from, from, "- " first_order)
        add_derivative(to, from, "+ " first_order)
        if (radical)
            add_derivative(to, radical, "+ rk(" r ") * c(" from ")")
    }

    for (r = 1; r <= REACTIONS; r++)
        rate_routine(r)
    begin_routine("rates")
    for (r = 1; r <= REACTIONS; r++)
        print "  call rate" r
    print "end"
    begin_routine("tendencies")
    for (s = 1; s <= SPECIES; s++)
        print "  f(" s ") = 0.01d0" gain[s] " &\n    - c(" s ") * (0.01d0" loss[s] ")"
    print "end"
    begin_routine("jacobian")
    for (e = 1; e <= entries; e++)
        print "  pd(" e ") =" derivative[e]
    print "end"

    begin_routine("advance(y, dt)")
    print "  dimension y(" SPECIES ")\n  c = y\n  call rates\n  call tendencies\n  call jacobian"
    print "  y = c + dt * f / (1 - dt * pd(1:" SPECIES "))\nend"

    print "program chemistry\n  implicit double precision (a-h, o-z)\n  common /air/ temp, dens, water, sun"
    print "  dimension conc(" SPECIES ", " LEVELS ", " COLUMNS ")\n  character(32) arg"
    print "  if (command_argument_count() /= 1) error stop 'usage: chemistry STEPS'"
    print "  call get_command_argument(1, arg)\n  read (arg, *) nsteps\n  conc = 1"
    print "  do n = 1, nsteps\n    do i = 1, " COLUMNS "\n      do k = 1, " LEVELS
    print "        sun = cos(0.02d0 * n + 6.2832d0 * i / " COLUMNS ")"
    print "        temp = 295 - 7 * k + 6 * sun\n        dens = exp(-0.12d0 * (k - 1))"
    print "        water = dens * (0.6d0 + 0.4d0 * sin(0.05d0 * n + i))"
    print "        call advance(conc(1, k, i), 0.02d0)\n      end do\n    end do\n  end do"
    print "  print '(a, es22.14)', 'checksum', sum(conc**2)\nend"
}

! spot.h for Fortran: `use spot`, then `call spot_begin('solve')` and `call spot_end('solve')`, or
! `call spot_pause()` and `call spot_resume()`. Blanks at the end of a name do not count.
! Compile this file with the program, since a module file serves only the compiler that wrote it.
module spot
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: spot_begin, spot_end, spot_pause, spot_resume

    interface
        type(c_funptr) function dlsym(handle, name) bind(c, name='dlsym')
            import :: c_char, c_funptr, c_ptr
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
        end function
    end interface

    abstract interface
        subroutine action() bind(c)
        end subroutine
        subroutine action_with_name(name, length) bind(c)
            import :: c_char, c_size_t
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: length
        end subroutine
    end interface

    ! Each address is one word, so threads that look it up at once do no harm.
    integer(c_intptr_t), parameter :: not_looked_up = -1
    integer(c_intptr_t), volatile, save :: begin_address = not_looked_up, end_address = not_looked_up

contains

    recursive subroutine call_with_name(address, symbol, name)
        integer(c_intptr_t), volatile :: address
        character(len=*), intent(in) :: symbol, name
        procedure(action_with_name), pointer :: found
        if (address == not_looked_up) address = transfer(dlsym(c_null_ptr, symbol), address)
        if (address == 0) return
        call c_f_procpointer(transfer(address, c_null_funptr), found)
        call found(name, len_trim(name, c_size_t))
    end subroutine

    recursive subroutine spot_begin(name)
        character(len=*), intent(in) :: name
        call call_with_name(begin_address, 'spot_begin_text'//c_null_char, name)
    end subroutine

    recursive subroutine spot_end(name)
        character(len=*), intent(in) :: name
        call call_with_name(end_address, 'spot_end_text'//c_null_char, name)
    end subroutine

    subroutine call_if_preloaded(name)
        character(len=*), intent(in) :: name
        type(c_funptr) :: symbol
        procedure(action), pointer :: found
        symbol = dlsym(c_null_ptr, name//c_null_char)
        if (.not. c_associated(symbol)) return
        call c_f_procpointer(symbol, found)
        call found()
    end subroutine

    subroutine spot_pause()
        call call_if_preloaded('spot_pause')
    end subroutine

    subroutine spot_resume()
        call call_if_preloaded('spot_resume')
    end subroutine
end module

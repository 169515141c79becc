/* The numbers in the tables of call paths and waits. */
#pragma once

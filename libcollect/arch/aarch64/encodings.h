/* The instructions that spot recognises. */
#pragma once

#define ENCODING_SVC 0xd4000001U
#define ENCODING_YIELD 0xd503203fU

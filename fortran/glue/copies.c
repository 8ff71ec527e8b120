/* Copies of array sections, for the calls that no datatype can take to the section itself. */
#include "section.h"

#include <string.h>

struct Copy {
    Copy *next;
    Section section;
    Access access;
    /* The copy; and if it may be written, after it what it held at first. */
    _Alignas(max_align_t) char bytes[];
};

/* The start of each run in turn. */
typedef struct {
    char *run;
    ptrdiff_t indices[MOST_DIMENSIONS];
} Cursor;

static void step(Cursor *cursor, const Section *section) {
    for (int d = 0; d < section->rank; d++) {
        ptrdiff_t extent = section->dimensions[d].extent, stride = section->dimensions[d].stride;
        if (++cursor->indices[d] < extent) {
            cursor->run += stride;
            return;
        }
        cursor->indices[d] = 0;
        cursor->run -= (extent - 1) * stride;
    }
}

static void fill(Copy *copy) {
    const Section *section = &copy->section;
    Cursor cursor = {.run = section->base};
    for (size_t done = 0; done < section->size; done += section->run, step(&cursor, section))
        memcpy(copy->bytes + done, cursor.run, section->run);
    if (copy->access == WRITTEN) memcpy(copy->bytes + section->size, copy->bytes, section->size);
}

/* Only what has changed, since the program may meanwhile use the parts that the call does not. */
static void store(const Copy *copy) {
    const Section *section = &copy->section;
    const char *now = copy->bytes, *before = now + section->size;
    Cursor cursor = {.run = section->base};
    for (size_t done = 0; done < section->size; done += section->run, step(&cursor, section))
        for (size_t i = 0; i < section->run; i++)
            if (now[done + i] != before[done + i]) cursor.run[i] = now[done + i];
}

void *add_copy(Call *call, const Section *section, Access access) {
    Copy *copy = allocate(call, sizeof *copy + section->size * (access == WRITTEN ? 2 : 1));
    if (!copy) return NULL;
    copy->next = call->copies;
    copy->section = *section;
    copy->access = access;
    call->copies = copy;
    fill(copy);
    return copy->bytes;
}

void fill_copies(Copy *copies) {
    for (Copy *copy = copies; copy; copy = copy->next) fill(copy);
}

void store_copies(const Copy *copies) {
    for (const Copy *copy = copies; copy; copy = copy->next)
        if (copy->access == WRITTEN) store(copy);
}

void free_copies(Copy *copies) {
    for (Copy *copy = copies, *next; copy; copy = next) {
        next = copy->next;
        free(copy);
    }
}

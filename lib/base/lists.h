/* Lists of names that users type, with commas between them. */
#ifndef SXL_BASE_LISTS_H
#define SXL_BASE_LISTS_H

/* Cuts the blanks off both ends of a text, in place. */
char *sxl_trimmed(char *text);

/* Cuts the next item off a list that commas separate, without its blanks; or gives NULL at the
 * end. A comma in brackets belongs to its item. */
char *sxl_next_item(char **list);

#endif

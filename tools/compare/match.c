/* Matches the lines of two versions of a program. */
#include "tools/compare/match.h"

#include "tools/profile/fingerprint.h"

/* Aligning a gap takes the product of its sides; a larger one stays one hunk. */
enum { MAX_GAP_CELLS = 1 << 18, SHAPES_IN_A_ROW = 3 };

/* For profiles that were saved without their sources: where a line stands is all that is known. */
static uint32_t place_hash(const struct line *line)
{
	const struct function *function = line->function;

	return (g_str_hash(function ? function->name : line->file->name) * 31 + line->number -
		(function ? function->line : 0)) *
		       2654435761U |
	       1;
}

static void add_rows(GArray *rows, struct file *file)
{
	struct row row = { file, nullptr, 0, g_str_hash(file->name) | 1, 0, NO_ROW };
	uint32_t count, next = 0;
	const struct fingerprint *prints = file_fingerprints(file, &count);

	g_array_append_val(rows, row);
	for (row.number = 1; row.number <= count || next < file->lines->len; row.number++) {
		row.line = next < file->lines->len ? file->lines->pdata[next] : nullptr;
		if (row.line && row.number > count)
			row.number = row.line->number;
		if (row.line && row.line->number != row.number)
			row.line = nullptr;
		next += row.line != nullptr;
		if (row.number <= count) {
			row.text = prints[row.number - 1].text;
			row.shape = prints[row.number - 1].shape;
		} else if (row.line) {
			row.text = row.shape =
				row.line->hash ? row.line->hash : place_hash(row.line);
		}
		if (row.text || row.line)
			g_array_append_val(rows, row);
	}
}

static void pair(struct match *match, uint32_t base, uint32_t new)
{
	match->rows[BASE][base].partner = new;
	match->rows[NEW][new].partner = base;
}

static bool is_free(const struct match *match, enum side side, uint32_t index)
{
	return index < match->count[side] && match->rows[side][index].partner == NO_ROW;
}

/* A gap never reaches into another file. */
static bool is_free_line(const struct match *match, enum side side, uint32_t index)
{
	return is_free(match, side, index) && match->rows[side][index].number;
}

static bool are_alike(const struct match *match, uint32_t base, uint32_t new, bool by_shape)
{
	const struct row *a = &match->rows[BASE][base], *b = &match->rows[NEW][new];

	return is_free_line(match, BASE, base) && is_free_line(match, NEW, new) &&
	       (by_shape ? a->shape == b->shape : a->text == b->text);
}

static void extend(struct match *match, bool by_shape)
{
	const struct row *rows = match->rows[NEW];

	for (uint32_t i = 0; i < match->count[NEW]; i++)
		if (rows[i].partner != NO_ROW &&
		    are_alike(match, rows[i].partner + 1, i + 1, by_shape))
			pair(match, rows[i].partner + 1, i + 1);
	for (uint32_t i = match->count[NEW]; i-- > 1;)
		if (rows[i].partner != NO_ROW && rows[i].partner &&
		    are_alike(match, rows[i].partner - 1, i - 1, by_shape))
			pair(match, rows[i].partner - 1, i - 1);
}

/* Each returns 0 for a row that cannot anchor a match. */
typedef uint64_t key_function(const struct match *match, enum side side, uint32_t index);

static uint64_t key_of_file(const struct match *match, enum side side, uint32_t index)
{
	return match->rows[side][index].number ? 0 : match->rows[side][index].text;
}

static uint64_t key_of_text(const struct match *match, enum side side, uint32_t index)
{
	return match->rows[side][index].number ? match->rows[side][index].text : 0;
}

static uint64_t key_in_file(const struct match *match, enum side side, uint32_t index)
{
	return (uint64_t)g_str_hash(match->rows[side][index].file->name) << 32 |
	       key_of_text(match, side, index);
}

/* One shape is too common to mean anything; a few in a row are not. */
static uint64_t key_of_shapes(const struct match *match, enum side side, uint32_t index)
{
	uint64_t key = 0;

	for (uint32_t i = index; i < index + SHAPES_IN_A_ROW; i++) {
		if (!is_free_line(match, side, i))
			return 0;
		key = key * UINT64_C(0x9e3779b97f4a7c15) + match->rows[side][i].shape;
	}
	return key;
}

/* Maps each key of the free rows to one more than the row's index; or to null if it is repeated. */
static GHashTable *index_keys(const struct match *match, enum side side, key_function *key_of)
{
	GHashTable *keys = g_hash_table_new(wide_hash, nullptr);

	for (uint32_t i = 0; i < match->count[side]; i++) {
		void *key = GSIZE_TO_POINTER(is_free(match, side, i) ? key_of(match, side, i) : 0);

		if (key && !g_hash_table_insert(keys, key, GUINT_TO_POINTER(i + 1)))
			g_hash_table_insert(keys, key, nullptr);
	}
	return keys;
}

static void anchor(struct match *match, key_function *key_of)
{
	g_autoptr(GHashTable) base = index_keys(match, BASE, key_of),
			      new = index_keys(match, NEW, key_of);
	GHashTableIter keys;
	void *key, *index;

	for (g_hash_table_iter_init(&keys, new); g_hash_table_iter_next(&keys, &key, &index);)
		if (index && g_hash_table_lookup(base, key))
			pair(match, GPOINTER_TO_UINT(g_hash_table_lookup(base, key)) - 1,
			     GPOINTER_TO_UINT(index) - 1);
	extend(match, false);
}

static uint32_t end_of_gap(const struct match *match, enum side side, uint32_t index)
{
	while (is_free_line(match, side, index))
		index++;
	return index;
}

/* The free rows of the base that stand where those of NEW do, and that no hunk has taken. */
static void find_counterpart(const struct match *match, struct hunk *hunk, const bool *taken)
{
	const struct row *rows = match->rows[NEW];
	uint32_t before = rows[hunk->first[NEW] - 1].partner;
	uint32_t after = hunk->end[NEW] < match->count[NEW] ? rows[hunk->end[NEW]].partner : NO_ROW;
	uint32_t first =
		before != NO_ROW && is_free_line(match, BASE, before + 1) ? before + 1 : NO_ROW;

	if (first == NO_ROW && after != NO_ROW && after && rows[hunk->end[NEW]].number &&
	    is_free_line(match, BASE, after - 1))
		for (first = after - 1; is_free_line(match, BASE, first - 1);)
			first--;
	hunk->first[BASE] = hunk->end[BASE] = 0;
	if (first != NO_ROW && !taken[first]) {
		hunk->first[BASE] = first;
		hunk->end[BASE] = end_of_gap(match, BASE, first);
	}
}

static void find_hunks(struct match *match)
{
	g_autofree bool *taken = g_new0(bool, match->count[BASE] + 1);
	struct hunk hunk;

	g_array_set_size(match->hunks, 0);
	for (uint32_t i = 0; i < match->count[NEW]; i = MAX(hunk.end[NEW], i + 1)) {
		hunk = (struct hunk){ .first[NEW] = i, .end[NEW] = end_of_gap(match, NEW, i) };
		if (hunk.end[NEW] == i)
			continue;
		find_counterpart(match, &hunk, taken);
		taken[hunk.first[BASE]] = true;
		g_array_append_val(match->hunks, hunk);
	}
	for (uint32_t i = 0; i < match->count[BASE]; i = MAX(hunk.end[BASE], i + 1)) {
		hunk = (struct hunk){ .first[BASE] = i, .end[BASE] = end_of_gap(match, BASE, i) };
		if (hunk.end[BASE] == i || taken[i])
			continue;
		/* Removed lines stood after what was before them. */
		hunk.first[NEW] = hunk.end[NEW] = match->rows[BASE][i - 1].partner == NO_ROW ?
							  0 :
							  match->rows[BASE][i - 1].partner + 1;
		g_array_append_val(match->hunks, hunk);
	}
}

static uint32_t likeness(const struct match *match, uint32_t base, uint32_t new)
{
	return are_alike(match, base, new, false) ? 3 : are_alike(match, base, new, true) ? 2 : 0;
}

/* The longest common subsequence, in which equal text counts for more than equal shape. */
static void align(struct match *match, const struct hunk *hunk)
{
	size_t rows = hunk->end[BASE] - hunk->first[BASE],
	       columns = hunk->end[NEW] - hunk->first[NEW];
	size_t stride = columns + 1;
	g_autofree uint32_t *best =
		rows * columns <= MAX_GAP_CELLS ? g_new0(uint32_t, (rows + 1) * stride) : nullptr;

	for (size_t i = best ? rows : 0; i--;)
		for (size_t j = columns; j--;)
			best[i * stride + j] =
				MAX(MAX(best[(i + 1) * stride + j], best[i * stride + j + 1]),
				    best[(i + 1) * stride + j + 1] +
					    likeness(match, hunk->first[BASE] + (uint32_t)i,
						     hunk->first[NEW] + (uint32_t)j));
	for (size_t i = 0, j = 0; best && i < rows && j < columns;) {
		if (best[i * stride + j] == best[(i + 1) * stride + j])
			i++;
		else if (best[i * stride + j] == best[i * stride + j + 1])
			j++;
		else
			pair(match, hunk->first[BASE] + (uint32_t)i++,
			     hunk->first[NEW] + (uint32_t)j++);
	}
}

void match_init(struct match *match, const struct profile *base, const struct profile *new)
{
	const struct profile *profiles[] = { base, new };

	for (enum side side = BASE; side <= NEW; side++) {
		GArray *rows = g_array_new(true, false, sizeof(struct row));

		EACH(file, file, profiles[side]->files)
			add_rows(rows, file);
		EACH(file, file, profiles[side]->headers)
			add_rows(rows, file);
		match->count[side] = rows->len;
		match->rows[side] = (struct row *)g_array_free(rows, false);
	}
	match->hunks = g_array_new(false, false, sizeof(struct hunk));
	anchor(match, key_of_file);
	anchor(match, key_in_file);
	anchor(match, key_of_text);
	anchor(match, key_of_shapes);
	extend(match, true);
	find_hunks(match);
	for (unsigned i = 0; i < match->hunks->len; i++)
		align(match, &g_array_index(match->hunks, struct hunk, i));
	find_hunks(match);
}

void match_clear(struct match *match)
{
	g_free(match->rows[BASE]);
	g_free(match->rows[NEW]);
	g_clear_pointer(&match->hunks, g_array_unref);
}

// The proximal step of a quadratic form solves (I + A)·new y = y − b. This solves it once for all iterations:
// new y = y − K·y − c, with K = (I + A)⁻¹A and c = (I + A)⁻¹b. K lies between 0 and I, so halves hold it well.
#include "form.cl"
#include "sites.cl"

KERNEL proximal_map(Layout layout, const global float* restrict forms, global STATE* restrict maps) {
  FOR_EACH_SITE(site, layout) {
    floatN form[FORM_PLANES];
    FOR_EACH_COMPONENT(entry, FORM_PLANES) form[entry] = LOAD(forms, layout, entry, site);
    floatN matrix[3][3];
    FOR_EACH_AXIS(row) {
      FOR_EACH_AXIS(column) matrix[row][column] = entry_of(form, row, column) + (row == column ? 1.0f : 0.0f);
    }
    floatN cofactors[3][3];
    FOR_EACH_AXIS(row) cross3(matrix[(row + 1) % 3], matrix[(row + 2) % 3], cofactors[row]);
    const floatN per_determinant = 1.0f / dot3(matrix[0], cofactors[0]);
    FOR_EACH_AXIS(row) {
      STORE(maps, layout, DIAGONAL + row, site, 1.0f - per_determinant * cofactors[row][row]);
      STORE(maps, layout, OFF_DIAGONAL + row, site, -per_determinant * cofactors[(row + 1) % 3][(row + 2) % 3]);
      STORE(maps, layout, LINEAR + row, site, per_determinant * dot3(cofactors[row], form + LINEAR));
    }
  }
}

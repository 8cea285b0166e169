#include "geometry/exact.h"

#include <string.h>

static void set_zero(oc_exact *x) {
    x->sign = x->shift = x->length = 0;
}

static void trim(oc_exact *x) {
    while (x->length > 0 && x->limbs[x->length - 1] == 0)
        x->length--;
    if (x->length == 0) {
        set_zero(x);
        return;
    }
    int zeros = 0;
    while (x->limbs[zeros] == 0)
        zeros++;
    x->shift += zeros;
    x->length -= zeros;
    for (int i = 0; zeros && i < x->length; i++)
        x->limbs[i] = x->limbs[i + zeros];
}

static void set_double(oc_exact *x, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int biased = (int)(bits >> 52 & 0x7ff);
    uint64_t mantissa = (bits & (((uint64_t)1 << 52) - 1)) | (uint64_t)(biased != 0) << 52;
    /* The lowest bit is worth 2^(biased - 1075). Adding 34 limbs keeps that exponent positive. */
    int position = (biased ? biased : 1) - 1075 + 34 * 32, offset = position % 32;
    uint64_t above_first = mantissa >> (32 - offset);
    x->limbs[0] = (uint32_t)(mantissa << offset);
    x->limbs[1] = (uint32_t)above_first;
    x->limbs[2] = (uint32_t)(above_first >> 32);
    x->sign = bits >> 63 ? -1 : 1;
    x->shift = position / 32 - 34;
    x->length = 3;
    trim(x);
}

static int64_t limb_at(const oc_exact *x, int position) {
    unsigned index = (unsigned)(position - x->shift);
    return index < (unsigned)x->length ? x->limbs[index] : 0;
}

static void copy_with_sign(oc_exact *result, const oc_exact *x, int sign) {
    result->sign = sign;
    result->shift = x->shift;
    result->length = x->length;
    memcpy(result->limbs, x->limbs, (size_t)x->length * sizeof *x->limbs);
}

/* a + b, with `b_sign` in place of b's own sign. */
static void add_signed(oc_exact *result, const oc_exact *a, const oc_exact *b, int b_sign) {
    if (a->sign == 0 || b_sign == 0) {
        copy_with_sign(result, b_sign ? b : a, b_sign ? b_sign : a->sign);
        return;
    }
    int low = a->shift < b->shift ? a->shift : b->shift;
    int a_end = a->shift + a->length, b_end = b->shift + b->length;
    int end = a_end > b_end ? a_end : b_end;

    int sign = a->sign;
    if (a->sign != b_sign) {
        while (end > low && limb_at(a, end - 1) == limb_at(b, end - 1))
            end--;
        if (end > low && limb_at(a, end - 1) < limb_at(b, end - 1)) sign = b_sign;
    }
    int64_t carry = 0, a_factor = sign * a->sign, b_factor = sign * b_sign;
    for (int position = low; position < end; position++) {
        int64_t sum = a_factor * limb_at(a, position) + b_factor * limb_at(b, position) + carry;
        result->limbs[position - low] = (uint32_t)sum;
        carry = sum < 0 ? -1 : sum >> 32;
    }
    result->limbs[end - low] = (uint32_t)carry;
    result->sign = sign;
    result->shift = low;
    result->length = end - low + 1;
    trim(result);
}

void oc_exact_subtract(oc_exact *result, const oc_exact *a, const oc_exact *b) {
    add_signed(result, a, b, -b->sign);
}

void oc_exact_multiply(oc_exact *result, const oc_exact *a, const oc_exact *b) {
    if (a->sign == 0 || b->sign == 0) {
        set_zero(result);
        return;
    }
    for (int i = 0; i < a->length; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < b->length; j++) {
            carry += (uint64_t)a->limbs[i] * b->limbs[j] + (i ? result->limbs[i + j] : 0);
            result->limbs[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
        result->limbs[i + b->length] = (uint32_t)carry;
    }
    result->sign = a->sign * b->sign;
    result->shift = a->shift + b->shift;
    result->length = a->length + b->length;
    trim(result);
}

void oc_exact_difference(oc_exact_vec *result, oc_vec a, oc_vec b) {
    for (int axis = 0; axis < 3; axis++) {
        oc_exact left, right;
        set_double(&left, oc_on_axis(a, axis));
        set_double(&right, oc_on_axis(b, axis));
        oc_exact_subtract(&result->at[axis], &left, &right);
    }
}

void oc_exact_cross(oc_exact_vec *result, const oc_exact_vec *a, const oc_exact_vec *b) {
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        oc_exact left, right;
        oc_exact_multiply(&left, &a->at[next], &b->at[last]);
        oc_exact_multiply(&right, &a->at[last], &b->at[next]);
        oc_exact_subtract(&result->at[axis], &left, &right);
    }
}

void oc_exact_dot(oc_exact *result, const oc_exact_vec *a, const oc_exact_vec *b) {
    oc_exact terms[3], first_two;
    for (int axis = 0; axis < 3; axis++)
        oc_exact_multiply(&terms[axis], &a->at[axis], &b->at[axis]);
    add_signed(&first_two, &terms[0], &terms[1], terms[1].sign);
    add_signed(result, &first_two, &terms[2], terms[2].sign);
}

/* The value in units of its highest limb's place, cut to 53 bits. Those are the same bits wherever
 * the limbs happen to part them, so scaling by a power of two changes nothing. */
static double leading(const oc_exact *x) {
    int top = x->shift + x->length - 1, width;
    frexp((double)limb_at(x, top), &width);
    uint64_t first_two = (uint64_t)limb_at(x, top) << 32 | (uint64_t)limb_at(x, top - 1);
    uint64_t bits = first_two << (32 - width) | (uint64_t)limb_at(x, top - 2) >> width;
    return x->sign * ldexp((double)(bits >> 11), width - 53);
}

double oc_exact_ratio(const oc_exact *a, const oc_exact *b) {
    int limbs_apart = (a->shift + a->length) - (b->shift + b->length);
    return a->sign ? ldexp(leading(a) / leading(b), 32 * limbs_apart) : 0;
}

oc_vec oc_exact_unit(const oc_exact_vec *v) {
    const oc_exact *largest = NULL;
    for (int axis = 0; axis < 3; axis++)
        if (v->at[axis].sign && (!largest || fabs(oc_exact_ratio(&v->at[axis], largest)) > 1))
            largest = &v->at[axis];
    oc_vec direction = oc_splat(0);
    for (int axis = 0; largest && axis < 3; axis++)
        direction = oc_with_axis(direction, axis,
                                 largest->sign * oc_exact_ratio(&v->at[axis], largest) + 0.0);
    return oc_unit(direction);
}

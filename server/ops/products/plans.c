#include "server/ops/products/plans.h"

#include <stdlib.h>

#include "server/ops/formats/compressed.h"

static Pattern *pattern_of(const Operand *operand) {
    return operand->value->matrix->pattern;
}

static PlanKey key_of(const Product *p, sp_type type) {
    return (PlanKey){{pattern_of(p->a)->id, pattern_of(p->b)->id},
                     {p->a->op & SP_TRANSPOSED, p->b->op & SP_TRANSPOSED},
                     p->repeatable,
                     type};
}

static bool keys_equal(PlanKey x, PlanKey y) {
    return x.patterns[0] == y.patterns[0] && x.patterns[1] == y.patterns[1] &&
           x.transposed[0] == y.transposed[0] && x.transposed[1] == y.transposed[1] &&
           x.repeatable == y.repeatable && x.type == y.type;
}

// A product's own pattern is often gone by the next round, as that of R A is in (R A) P.
static Pattern *home_of(const Product *p) {
    return pattern_of(pattern_of(p->a)->is_product ? p->b : p->a);
}

static bool leaves_room(const Work *work, const Plan *plan) {
    uint64_t values = plan->result.nnz * sp_type_size(plan->key.type);
    return 2 * (plan->bundle->bytes + values) <= memory_available_at_most(work->memory);
}

const Plan *plan_find(Work *work, const Product *product, sp_type type) {
    for (DerivedKind kind = DERIVED_PLAN; kind <= DERIVED_SECOND_PLAN && !work_failed(work);
         kind++) {
        Plan *plan = derived_get(&work->memory->derived, &home_of(product)->derived[kind]);
        if (plan && keys_equal(plan->key, key_of(product, type)) && leaves_room(work, plan))
            return work_hold(work, plan);
        object_release(plan, work->task.stream);
    }
    return NULL;
}

static void destroy_plan(void *object, Stream *stream) {
    Plan *plan = object;
    object_release(plan->bundle, stream);
    free(plan);
}

void plan_keep(Work *work, const Product *product, Bundle *bundle, Matrix *result) {
    Csr csr = csr_view(result);
    uint64_t own_bytes = bundle->bytes;
    work_bundle_add(work, bundle, csr.offsets.array);
    work_bundle_add(work, bundle, csr.indices.array);
    Plan *plan = work_failed(work) ? NULL : malloc(sizeof *plan);
    if (!plan)
        return;
    *plan = (Plan){{1, destroy_plan},
                   key_of(product, csr.values.type),
                   object_retain(bundle),
                   csr,
                   result->pattern->id};
    plan->result.values = (Values){0};
    Pattern *home = home_of(product);
    DerivedKind kind = home->plans_made++ % 2 ? DERIVED_SECOND_PLAN : DERIVED_PLAN;
    Charge charge = {bundle->bytes, bundle->bytes - own_bytes, &csr.indices.array->object};
    work_cache_later(
        work,
        (Pending){.holder = home, .place = &home->derived[kind], .form = plan, .charge = charge});
    object_release(plan, work->task.stream);
}

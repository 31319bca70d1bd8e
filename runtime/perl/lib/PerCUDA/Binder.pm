package PerCUDA::Binder;

# The first call of a kernel: compiles it, and joins it to the variables around it.

use v5.36;

use PerCUDA::Fallback ();
use PerCUDA::Names    ();
use PerCUDA::Source   ();
use PerCUDA::Support  qw(call_in refusal_in);
use PerCUDA::Values   qw(is_code);

# Gives a refusal, or undef. If perl will then run the sub, its other closures need not be tried.
sub bind_kernel ($holder, $falls_back) {
    local ($@, $!) = (q{}, 0);    ## no critic (RequireLocalizedPunctuationVars)
    my $definition = PerCUDA::Glue::definition($holder);
    return $definition->{refusal} if $falls_back && $definition->{refusal};
    my $refusal = refusal_in(sub { compile($holder, $definition) }) // return;

    # If perl cannot read a text either, the compiler's words are the better ones.
    if ($falls_back && $definition->{perl} && !eval { call_in(Definition => 'code_of', $definition) }) {
        PerCUDA::Glue::raise($$refusal);
    }
    return $definition->{refusal} = $refusal;
}

sub compile ($holder, $definition) {
    my $code = is_code($holder) ? $holder : $definition->{code};
    my $sub  = $definition->{sub} //=
        is_code($holder)
      ? PerCUDA::Source::of_code($code, $definition->{attribute})
      : call_in(Definition => 'sub_for_code', $definition);

    # Each closure of a sub has its own variables, but they nearly always can share what was compiled.
    my @context = ($code, $sub->{package}, PerCUDA::Fallback::is_plain($definition) ? 'plain' : 'grid');
    my $names   = PerCUDA::Names->new(@context);
    if (   !PerCUDA::Glue::is_compiled($definition->{compiled})
        || !$names->agrees_with($definition->{questions}))
    {
        $names                   = PerCUDA::Names->new(@context);
        $definition->{compiled}  = PerCUDA::Glue::compile_sub({ %$sub, scope => 0 }, $names, !$code);
        $definition->{questions} = $names->questions;
    }
    PerCUDA::Glue::set_binding($holder, $definition->{compiled},
        "$sub->{file}:$sub->{line}", $names->variables, $names->helpers);
    return;
}

1;

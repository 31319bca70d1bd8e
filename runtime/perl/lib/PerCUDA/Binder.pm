package PerCUDA::Binder;

# The first call of a kernel: compiles it, and joins it to the variables around it.

use v5.36;

use PerCUDA::Names  ();
use PerCUDA::Source ();
use PerCUDA::Values qw(is_code);

sub bind_kernel ($holder) {
    local ($@, $!) = (q{}, 0);    ## no critic (RequireLocalizedPunctuationVars)
    my $definition = PerCUDA::Glue::definition($holder);
    my $code       = is_code($holder) ? $holder : $definition->{code};
    my $sub        = $definition->{sub} //= PerCUDA::Source::of_code($code, $definition->{attribute});

    # Each closure of a sub has its own variables, but they nearly always can share what was compiled.
    my @context = ($code, $sub->{package}, $definition->{options} =~ /\b size \b/x ? 'grid' : 'plain');
    my $names   = PerCUDA::Names->new(@context);
    if (   !PerCUDA::Glue::is_compiled($definition->{compiled})
        || !$names->agrees_with($definition->{questions}))
    {
        $names                   = PerCUDA::Names->new(@context);
        $definition->{compiled}  = PerCUDA::Glue::compile_sub({ %$sub, scope => 0 }, $names);
        $definition->{questions} = $names->questions;
    }
    PerCUDA::Glue::set_binding($holder, $definition->{compiled},
        "$sub->{file}:$sub->{line}", $names->variables, $names->helpers);
    return;
}

1;
